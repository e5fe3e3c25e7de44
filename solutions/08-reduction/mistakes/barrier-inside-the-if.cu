// expect: barrier-divergence|race
// The threads that rest in a round never reach its barrier.
#include "../../common/cuda_check.h"

constexpr int THREADS = 256;
constexpr int MAX_BLOCKS = 1024;
constexpr int WARP = 32;

__global__ void reduce_kernel(const float *in, float *sum, int n) {
    __shared__ float partial[THREADS];
    int t = threadIdx.x;
    float value = 0.0f;
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS) {
        value += in[i];
    }
    partial[t] = value;
    __syncthreads();
    for (int half = THREADS / 2; half >= WARP; half /= 2) {
        if (t < half) {
            partial[t] += partial[t + half];
            __syncthreads(); // <-
        }
    }
    __syncthreads(); // <-
    if (t < WARP) {
        value = partial[t];
        for (int half = WARP / 2; half > 0; half /= 2) {
            value += __shfl_down_sync(0xffffffff, value, half);
        }
        if (t == 0) {
            atomicAdd(sum, value);
        }
    }
}

extern "C" void reduce_sum(const float *in, float *sum, int n) {
    float *d_in, *d_sum;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof(float) * n));
    CUDA_CHECK(cudaMalloc(&d_sum, sizeof(float)));
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof(float) * n, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof(float)));
    int blocks = min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
    reduce_kernel<<<blocks, THREADS>>>(d_in, d_sum, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(sum, d_sum, sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_sum));
}
