// expect: divergence
// Right, but the working threads are spread over all the warps, so every warp has to run.
#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

__global__ void reduce_kernel(const float *in, float *sum, int n) {
    __shared__ float partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? in[i] : 0.0f;
    __syncthreads();
    for (int step = 1; step < THREADS; step *= 2) {
        if (t % (2 * step) == 0) { // <-
            partial[t] += partial[t + step];
        }
        __syncthreads();
    }
    if (t == 0) {
        atomicAdd(sum, partial[0]);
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
