// Lab 07: transpose a matrix, reading and writing whole rows of memory.

#include "../../common/cuda_check.h"

constexpr int TILE = 32;      // a block moves TILE x TILE elements, so a warp moves a row of them
constexpr int BLOCK_ROWS = 8; // with TILE x BLOCK_ROWS threads, each of which moves four

// in is rows x cols, and out is cols x rows.
__global__ void transpose_kernel(const float *in, float *out, int rows, int cols) {
    // The spare column shifts each row by one bank, so that a column lies in 32 different banks.
    __shared__ float tile[TILE][TILE + 1];
    int first_row = blockIdx.y * TILE;
    int first_col = blockIdx.x * TILE;

    // threadIdx.x runs along a row of in.
    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS) {
        int row = first_row + y;
        int col = first_col + threadIdx.x;
        if (row < rows && col < cols) {
            tile[y][threadIdx.x] = in[row * cols + col];
        }
    }

    // Each thread is about to read what other threads wrote.
    __syncthreads();

    // Now threadIdx.x runs down a column of in, which is along a row of out.
    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS) {
        int row = first_row + threadIdx.x;
        int col = first_col + y;
        if (row < rows && col < cols) {
            out[col * rows + row] = tile[threadIdx.x][y];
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

int main() {
    // The README's example. It should print the rows 1 4, 2 5 and 3 6.
    const int rows = 2, cols = 3;
    float in[rows * cols] = {1, 2, 3, 4, 5, 6};
    float out[cols * rows] = {};

    transpose(in, out, rows, cols);

    for (int col = 0; col < cols; col++) {
        for (int row = 0; row < rows; row++) {
            printf("%4g", out[col * rows + row]);
        }
        printf("\n");
    }
    return 0;
}
