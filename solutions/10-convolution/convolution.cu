// Lab 10: slide a small filter over an image.

#include "../../common/cuda_check.h"

constexpr int TILE = 32; // a warp is one row of a tile, so its pixels lie in different banks
constexpr int MAX_RADIUS = 4;
constexpr int MAX_WIDTH = 2 * MAX_RADIUS + 1; // of a filter

// A warp's threads all want the same weight at once, which is what constant memory is made for.
__constant__ float weights[MAX_WIDTH * MAX_WIDTH];

__global__ void convolve_kernel(const float *image, float *out, int rows, int cols, int radius) {
    // The block's own pixels, and around them a halo that is radius pixels wide.
    __shared__ float tile[TILE + 2 * MAX_RADIUS][TILE + 2 * MAX_RADIUS];
    int first_row = blockIdx.y * TILE;
    int first_col = blockIdx.x * TILE;

    // The tile has more pixels than the block has threads, so some threads load several.
    for (int y = threadIdx.y; y < TILE + 2 * radius; y += TILE) {
        for (int x = threadIdx.x; x < TILE + 2 * radius; x += TILE) {
            int row = first_row + y - radius;
            int col = first_col + x - radius;
            bool inside = row >= 0 && row < rows && col >= 0 && col < cols;
            tile[y][x] = inside ? image[row * cols + col] : 0.0f;
        }
    }
    __syncthreads(); // each thread reads pixels that its neighbours loaded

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

    // A block for each tile of out. x is the column.
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    convolve_kernel<<<grid, block>>>(d_image, d_out, rows, cols, radius);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_image));
    CUDA_CHECK(cudaFree(d_out));
}

int main() {
    // The README's example. It should print the rows 12 14 16 13, 24 22 24 17 and 10 2 2 -11.
    const int rows = 3, cols = 4, radius = 1;
    float image[rows * cols] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    float filter[3 * 3] = {0, 0, 0, -1, 0, 1, 0, 2, 0};
    float out[rows * cols] = {};

    convolve(image, filter, out, rows, cols, radius);

    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col++) {
            printf("%4g", out[row * cols + col]);
        }
        printf("\n");
    }
    return 0;
}
