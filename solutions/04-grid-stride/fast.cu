// Lab 04, tuned: several elements on their way at once.
//
// A thread's elements lie a whole grid apart, so it cannot use wide accesses as lab 02 does. But it
// can ask for several before it needs the first. The plain loop waits for memory in every round.

#include "../../common/cuda_check.h"

constexpr int BATCH = 4;

__global__ void scale_kernel(float *x, const float *y, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t stride = (size_t)gridDim.x * blockDim.x;

    // All loads come before any store: the compiler may not move a load past a store to x.
    for (; i + (BATCH - 1) * stride < n; i += BATCH * stride) {
        float products[BATCH];
        for (int j = 0; j < BATCH; j++) {
            products[j] = x[i + j * stride] * y[i + j * stride];
        }
        for (int j = 0; j < BATCH; j++) {
            x[i + j * stride] = products[j];
        }
    }

    // Less than a batch is left.
    for (; i < n; i += stride) {
        x[i] *= y[i];
    }
}

extern "C" void scale(float *x, const float *y, size_t n, int blocks, int threads_per_block) {
    size_t bytes = sizeof(float) * n;
    float *d_x, *d_y;
    CUDA_CHECK(cudaMalloc(&d_x, bytes));
    CUDA_CHECK(cudaMalloc(&d_y, bytes));
    CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice));

    scale_kernel<<<blocks, threads_per_block>>>(d_x, d_y, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_x));
    CUDA_CHECK(cudaFree(d_y));
}
