// Lab 08: add up n floats, with many threads working together.

#include "../../common/cuda_check.h"

constexpr int THREADS = 256; // a power of two, so that it can be halved again and again
constexpr int MAX_BLOCKS = 1024;
constexpr int WARP = 32;

// Adds the elements to *sum, which has to start at 0.
__global__ void reduce_kernel(const float *in, float *sum, int n) {
    __shared__ float partial[THREADS];
    int t = threadIdx.x;

    // First each thread on its own. One with no elements brings a 0, and still joins the barriers.
    float value = 0.0f;
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS) {
        value += in[i];
    }
    partial[t] = value;
    __syncthreads();

    // Fold the upper half onto the lower. A warp either works as a whole or rests as a whole.
    for (int half = THREADS / 2; half >= WARP; half /= 2) {
        if (t < half) {
            partial[t] += partial[t + half];
        }
        __syncthreads(); // the next round reads what this one wrote
    }

    // The last 32 values fit in one warp, whose threads can hand values to each other directly.
    if (t < WARP) {
        value = partial[t];
        for (int half = WARP / 2; half > 0; half /= 2) {
            value += __shfl_down_sync(0xffffffff, value, half);
        }
        if (t == 0) {
            atomicAdd(sum, value); // other blocks add theirs at the same time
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

int main() {
    // The README's example. It should print 25.
    const int n = 8;
    float in[n] = {3, 1, 7, 0, 4, 1, 6, 3};
    float sum = 0;

    reduce_sum(in, &sum, n);

    printf("%g\n", sum);
    return 0;
}
