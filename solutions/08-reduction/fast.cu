// Lab 08, tuned: wide loads, several at once, and almost no cooperation.
//
// A sum is as fast as its input can be read. Each thread adds up 32 elements on its own, so the
// tree at the end, which the plain solution is about, takes next to no time.

#include "../../common/cuda_check.h"

constexpr int WARP = 32;
constexpr int THREADS = 512;
constexpr int BATCH = 8; // float4s that a thread has on their way at once

// Lane 0 gets the sum.
__device__ float warp_sum(float value) {
    for (int half = WARP / 2; half > 0; half /= 2) {
        value += __shfl_down_sync(0xffffffff, value, half);
    }
    return value;
}

// Adds the elements to *sum, which has to start at 0.
__global__ void reduce_kernel(const float *__restrict__ in, float *sum, int n) {
    const float4 *in4 = reinterpret_cast<const float4 *>(in);
    int t = threadIdx.x;

    float4 batch[BATCH];
    for (int j = 0; j < BATCH; j++) {
        int i = (blockIdx.x * BATCH + j) * THREADS + t;
        batch[j] = i < n / 4 ? in4[i] : float4{};
    }
    float value = 0;
    for (float4 x : batch) {
        value += (x.x + x.y) + (x.z + x.w);
    }
    if (blockIdx.x == 0 && t < n % 4) { // up to three elements are left over
        value += in[n - 1 - t];
    }

    __shared__ float warp_sums[THREADS / WARP];
    value = warp_sum(value);
    if (t % WARP == 0) {
        warp_sums[t / WARP] = value;
    }
    __syncthreads();

    if (t < WARP) {
        value = warp_sum(t < THREADS / WARP ? warp_sums[t] : 0);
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

    int blocks = (n - 1) / (4 * BATCH * THREADS) + 1;
    reduce_kernel<<<blocks, THREADS>>>(d_in, d_sum, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(sum, d_sum, sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_sum));
}
