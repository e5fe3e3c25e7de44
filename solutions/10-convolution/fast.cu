// Lab 10, tuned: a kernel for each radius, and a column of outputs for each thread.
//
// With the radius known to the compiler, every loop unrolls and each weight becomes part of an
// instruction. A pixel that is read from the tile once then serves all the outputs above and below.

#include "../../common/cuda_check.h"

constexpr int COLS = 128; // of a block's outputs, with a thread for each column
constexpr int ROWS = 16;
constexpr int MAX_WIDTH = 9; // of a filter

__constant__ float weights[MAX_WIDTH * MAX_WIDTH];

__device__ float pixel(const float *image, int rows, int cols, int row, int col) {
    bool inside = row >= 0 && row < rows && col >= 0 && col < cols;
    return inside ? image[row * cols + col] : 0;
}

template <int RADIUS>
__global__ void convolve_kernel(const float *__restrict__ image, float *out, int rows, int cols) {
    constexpr int HALO = 2 * RADIUS, WIDTH = HALO + 1;
    __shared__ float tile[ROWS + HALO][COLS + HALO];
    int t = threadIdx.x;
    int first_row = blockIdx.y * ROWS, first_col = blockIdx.x * COLS;

    // Each thread's own column, with all its loads on their way at once.
    float column[ROWS + HALO];
#pragma unroll
    for (int y = 0; y < ROWS + HALO; y++) {
        column[y] = pixel(image, rows, cols, first_row + y - RADIUS, first_col + t);
    }
    // The narrow halos to the left and the right, shared out among the threads.
    for (int i = t; i < (ROWS + HALO) * HALO; i += COLS) {
        int y = i / HALO, x = i % HALO < RADIUS ? i % HALO : i % HALO + COLS;
        tile[y][x] = pixel(image, rows, cols, first_row + y - RADIUS, first_col + x - RADIUS);
    }
#pragma unroll
    for (int y = 0; y < ROWS + HALO; y++) {
        tile[y][t + RADIUS] = column[y];
    }
    __syncthreads();

    float sums[ROWS] = {};
#pragma unroll
    for (int y = 0; y < ROWS + HALO; y++) {
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            float value = tile[y][t + j];
#pragma unroll
            for (int i = 0; i < WIDTH; i++) {
                if (y - i >= 0 && y - i < ROWS) { // decided by the compiler
                    sums[y - i] += weights[i * WIDTH + j] * value;
                }
            }
        }
    }

#pragma unroll
    for (int y = 0; y < ROWS; y++) {
        if (first_row + y < rows && first_col + t < cols) {
            out[(first_row + y) * cols + first_col + t] = sums[y];
        }
    }
}

extern "C" void convolve(const float *image, const float *filter, float *out, int rows, int cols,
                         int radius) {
    size_t bytes = sizeof(float) * rows * cols;
    int width = 2 * radius + 1;
    float *d_image, *d_out;
    CUDA_CHECK(cudaMalloc(&d_image, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_image, image, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpyToSymbol(weights, filter, sizeof(float) * width * width));

    void (*kernels[])(const float *, float *, int, int) = {convolve_kernel<1>, convolve_kernel<2>,
                                                           convolve_kernel<3>, convolve_kernel<4>};
    dim3 grid((cols + COLS - 1) / COLS, (rows + ROWS - 1) / ROWS);
    kernels[radius - 1]<<<grid, COLS>>>(d_image, d_out, rows, cols);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_image));
    CUDA_CHECK(cudaFree(d_out));
}
