// Lab 05: the matrix product c = a * b, with one thread for each element of c.

#include "../../common/cuda_check.h"

// a is M x K, b is K x N and c is M x N. All are stored row after row.
__global__ void matmul_kernel(const float *a, const float *b, float *c, int M, int N, int K) {
    // x runs along a row, so that neighbouring threads use neighbouring elements of b and c.
    int m = blockIdx.y * blockDim.y + threadIdx.y; // row
    int n = blockIdx.x * blockDim.x + threadIdx.x; // column

    // The grid may overhang both the bottom and the right edge of c.
    if (m < M && n < N) {
        float sum = 0.0f;
        for (int k = 0; k < K; k++) {
            // Each index is: row * (that matrix's width) + column.
            sum += a[m * K + k] * b[k * N + n];
        }
        c[m * N + n] = sum;
    }
}

extern "C" void matmul(const float *a, const float *b, float *c, int M, int N, int K) {
    size_t a_bytes = sizeof(float) * M * K;
    size_t b_bytes = sizeof(float) * K * N;
    size_t c_bytes = sizeof(float) * M * N;

    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, a_bytes));
    CUDA_CHECK(cudaMalloc(&d_b, b_bytes));
    CUDA_CHECK(cudaMalloc(&d_c, c_bytes));

    CUDA_CHECK(cudaMemcpy(d_a, a, a_bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, b_bytes, cudaMemcpyHostToDevice));

    // dim3 is (x, y), and the kernel uses x for columns: so N comes first.
    dim3 block(16, 16);
    dim3 grid((N + block.x - 1) / block.x, (M + block.y - 1) / block.y);
    matmul_kernel<<<grid, block>>>(d_a, d_b, d_c, M, N, K);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}

int main() {
    // The README's example. It should print the rows 5 2 3 4 and 14 5 6 13.
    const int M = 2, N = 4, K = 3;
    float a[M * K] = {1, 2, 3, 4, 5, 6};
    float b[K * N] = {2, 0, 0, 2, 0, 1, 0, 1, 1, 0, 1, 0};
    float c[M * N] = {};

    matmul(a, b, c, M, N, K);

    for (int m = 0; m < M; m++) {
        for (int n = 0; n < N; n++) {
            printf("%4g", c[m * N + n]);
        }
        printf("\n");
    }
    return 0;
}
