// expect: race
// Threads read the same old sum, and overwrite each other's additions.
#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

__global__ void reduce_kernel(const float *in, float *sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        *sum += in[i]; // <-
    }
}

extern "C" void reduce_sum(const float *in, float *sum, int n) {
    float *d_in, *d_sum;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof(float) * n));
    CUDA_CHECK(cudaMalloc(&d_sum, sizeof(float)));
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof(float) * n, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof(float)));
    int blocks = (n + THREADS - 1) / THREADS;
    reduce_kernel<<<blocks, THREADS>>>(d_in, d_sum, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(sum, d_sum, sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_sum));
}
