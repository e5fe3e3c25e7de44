// expect: misaligned
// Both arrays share one allocation, but y starts n bytes into it, not n floats.
#include "../../common/cuda_check.h"

__global__ void scale_kernel(float *x, const float *y, size_t n) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t threads_in_grid = (size_t)gridDim.x * blockDim.x;
    for (size_t i = first; i < n; i += threads_in_grid) {
        x[i] *= y[i]; // <-
    }
}

extern "C" void scale(float *x, const float *y, size_t n, int blocks, int threads_per_block) {
    size_t bytes = n * sizeof(float);
    char *d_both;
    CUDA_CHECK(cudaMalloc(&d_both, 2 * bytes));
    float *d_x = (float *)d_both;
    float *d_y = (float *)(d_both + n); // <-
    CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice));
    scale_kernel<<<blocks, threads_per_block>>>(d_x, d_y, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_both));
}
