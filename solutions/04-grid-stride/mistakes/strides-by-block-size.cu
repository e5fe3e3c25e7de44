// expect: race|launch-shape
// The stride is one block, not the whole grid, so blocks walk over each other's elements.
#include "../../common/cuda_check.h"

__global__ void scale_kernel(float *x, const float *y, size_t n) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n; i += blockDim.x) { // <-
        x[i] *= y[i];                                // <-
    }
}

extern "C" void scale(float *x, const float *y, size_t n, int blocks, int threads_per_block) {
    size_t bytes = n * sizeof(float);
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
