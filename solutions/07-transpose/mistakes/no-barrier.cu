// expect: race
// A thread reads the tile before the others have filled it.
#include "../../common/cuda_check.h"

constexpr int TILE = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transpose_kernel(const float *in, float *out, int rows, int cols) {
    __shared__ float tile[TILE][TILE + 1];
    int first_row = blockIdx.y * TILE;
    int first_col = blockIdx.x * TILE;
    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS) {
        int row = first_row + y;
        int col = first_col + threadIdx.x;
        if (row < rows && col < cols) {
            tile[y][threadIdx.x] = in[row * cols + col]; // <-
        }
    }
    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS) {
        int row = first_row + threadIdx.x;
        int col = first_col + y;
        if (row < rows && col < cols) {
            out[col * rows + row] = tile[threadIdx.x][y]; // <-
        }
    }
}

extern "C" void transpose(const float *in, float *out, int rows, int cols) {
    size_t bytes = sizeof(float) * rows * cols;
    float *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));
    dim3 block(TILE, BLOCK_ROWS);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_kernel<<<grid, block>>>(d_in, d_out, rows, cols);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
