// Lab 07: transpose a matrix, reading and writing whole rows of memory.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 7

#include "../../common/cuda_check.h"

constexpr int TILE = 32;

// in is rows x cols, and out is cols x rows.
__global__ void transpose_kernel(const float *in, float *out, int rows, int cols) {
    // TODO 1: Make it right: each thread copies one element to its new place. Grade that.

    // TODO 2: Make it fast: pass the block's elements through a tile in shared memory.
}

// in and out point to rows * cols floats each, stored row after row in the CPU's memory.
extern "C" void transpose(const float *in, float *out, int rows, int cols) {
    size_t bytes = sizeof(float) * rows * cols;
    float *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));

    // A block for each tile of in. x is the column.
    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_kernel<<<grid, block>>>(d_in, d_out, rows, cols);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}

// The grader does not call main(), so change it as you like.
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
