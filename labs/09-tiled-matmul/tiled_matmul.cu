// Lab 09: the matrix product c = a * b, with each block sharing what it loads.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 9

#include "../../common/cuda_check.h"

constexpr int TILE = 16;

// a is M x K, b is K x N and c is M x N. All are stored row after row.
__global__ void tiled_matmul_kernel(const float *a, const float *b, float *c, int M, int N, int K) {
    // TODO 1: Declare a tile of a and a tile of b in shared memory.

    // TODO 2: Walk along K, a tile at a time. Load the two tiles together, then use them.

    // TODO 3: Write this thread's element of c.
}

// a, b and c are in the CPU's memory.
extern "C" void tiled_matmul(const float *a, const float *b, float *c, int M, int N, int K) {
    size_t a_bytes = sizeof(float) * M * K;
    size_t b_bytes = sizeof(float) * K * N;
    size_t c_bytes = sizeof(float) * M * N;

    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, a_bytes));
    CUDA_CHECK(cudaMalloc(&d_b, b_bytes));
    CUDA_CHECK(cudaMalloc(&d_c, c_bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, a_bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, b_bytes, cudaMemcpyHostToDevice));

    // A block for each tile of c. x is the column.
    dim3 block(TILE, TILE);
    dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    tiled_matmul_kernel<<<grid, block>>>(d_a, d_b, d_c, M, N, K);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}

// The grader does not call main(), so change it as you like.
int main() {
    // The README's example. It should print the rows 5 2 3 4 and 14 5 6 13.
    const int M = 2, N = 4, K = 3;
    float a[M * K] = {1, 2, 3, 4, 5, 6};
    float b[K * N] = {2, 0, 0, 2, 0, 1, 0, 1, 1, 0, 1, 0};
    float c[M * N] = {};

    tiled_matmul(a, b, c, M, N, K);

    for (int m = 0; m < M; m++) {
        for (int n = 0; n < N; n++) {
            printf("%4g", c[m * N + n]);
        }
        printf("\n");
    }
    return 0;
}
