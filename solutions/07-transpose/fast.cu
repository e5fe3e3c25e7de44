// Lab 07, tuned: larger tiles, and all of a thread's loads on their way at once.

#include "../../common/cuda_check.h"

constexpr int WARP = 32;
constexpr int TILE = 64; // a row of it is 256 bytes, which memory likes better than 128
constexpr int WARPS = 16;
constexpr int DOWN = TILE / WARPS, ACROSS = TILE / WARP; // the elements of one thread

// in is rows x cols, and out is cols x rows.
__global__ void transpose_kernel(const float *in, float *out, int rows, int cols) {
    __shared__ float tile[TILE][TILE + 1]; // the spare column spreads a column over all banks

    // Blocks that run together go down the input, so that they write whole rows of the output.
    int tiles_down = (rows + TILE - 1) / TILE;
    int first_row = blockIdx.x % tiles_down * TILE;
    int first_col = blockIdx.x / tiles_down * TILE;

    // Into registers first: a store to the tile would wait for its load, and hold up the next.
    float values[DOWN][ACROSS];
    for (int i = 0; i < DOWN; i++) {
        for (int j = 0; j < ACROSS; j++) {
            int row = first_row + i * WARPS + threadIdx.y;
            int col = first_col + j * WARP + threadIdx.x;
            values[i][j] = row < rows && col < cols ? in[(size_t)row * cols + col] : 0;
        }
    }
    for (int i = 0; i < DOWN; i++) {
        for (int j = 0; j < ACROSS; j++) {
            tile[i * WARPS + threadIdx.y][j * WARP + threadIdx.x] = values[i][j];
        }
    }
    __syncthreads();

    for (int i = 0; i < DOWN; i++) {
        for (int j = 0; j < ACROSS; j++) {
            int y = j * WARP + threadIdx.x, x = i * WARPS + threadIdx.y;
            if (first_row + y < rows && first_col + x < cols) {
                out[(size_t)(first_col + x) * rows + first_row + y] = tile[y][x];
            }
        }
    }
}

extern "C" void transpose(const float *in, float *out, int rows, int cols) {
    size_t bytes = sizeof(float) * rows * cols;
    float *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));

    int tiles = ((rows + TILE - 1) / TILE) * ((cols + TILE - 1) / TILE);
    transpose_kernel<<<tiles, dim3(WARP, WARPS)>>>(d_in, d_out, rows, cols);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
