// expect: excess-traffic
// Right, but every multiply-add fetches both of its numbers from global memory.
#include "../../common/cuda_check.h"

constexpr int TILE = 16;

__global__ void tiled_matmul_kernel(const float *a, const float *b, float *c, int M, int N, int K) {
    int m = blockIdx.y * blockDim.y + threadIdx.y;
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    if (m < M && n < N) {
        float sum = 0.0f;
        for (int k = 0; k < K; k++) {
            sum += a[m * K + k] * b[k * N + n]; // <-
        }
        c[m * N + n] = sum;
    }
}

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
    dim3 block(TILE, TILE);
    dim3 grid((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    tiled_matmul_kernel<<<grid, block>>>(d_a, d_b, d_c, M, N, K);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}
