// expect: out-of-bounds
// The halo also reaches above row 0 and left of column 0.
#include "../../common/cuda_check.h"

constexpr int TILE = 32;
constexpr int MAX_RADIUS = 4;
constexpr int MAX_WIDTH = 2 * MAX_RADIUS + 1;

__constant__ float weights[MAX_WIDTH * MAX_WIDTH];

__global__ void convolve_kernel(const float *image, float *out, int rows, int cols, int radius) {
    __shared__ float tile[TILE + 2 * MAX_RADIUS][TILE + 2 * MAX_RADIUS];
    int first_row = blockIdx.y * TILE;
    int first_col = blockIdx.x * TILE;
    for (int y = threadIdx.y; y < TILE + 2 * radius; y += TILE) {
        for (int x = threadIdx.x; x < TILE + 2 * radius; x += TILE) {
            int row = first_row + y - radius;
            int col = first_col + x - radius;
            bool inside = row < rows && col < cols;
            tile[y][x] = inside ? image[row * cols + col] : 0.0f; // <-
        }
    }
    __syncthreads();
    int row = first_row + threadIdx.y;
    int col = first_col + threadIdx.x;
    if (row < rows && col < cols) {
        int width = 2 * radius + 1;
        float sum = 0.0f;
        for (int i = 0; i < width; i++) {
            for (int j = 0; j < width; j++) {
                sum += weights[i * width + j] * tile[threadIdx.y + i][threadIdx.x + j];
            }
        }
        out[row * cols + col] = sum;
    }
}

extern "C" void convolve(const float *image, const float *filter, float *out, int rows, int cols,
                         int radius) {
    size_t bytes = sizeof(float) * rows * cols;
    float *d_image, *d_out;
    CUDA_CHECK(cudaMalloc(&d_image, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_image, image, bytes, cudaMemcpyHostToDevice));
    int width = 2 * radius + 1;
    CUDA_CHECK(cudaMemcpyToSymbol(weights, filter, sizeof(float) * width * width));
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    convolve_kernel<<<grid, block>>>(d_image, d_out, rows, cols, radius);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_image));
    CUDA_CHECK(cudaFree(d_out));
}
