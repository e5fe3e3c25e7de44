// CUB's sum.
#include "cuda_check.h"

#include <cub/device/device_reduce.cuh>

extern "C" void ceiling(const float *in, float *out, int n) {
    float *d_in;
    float *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof *in * n));
    CUDA_CHECK(cudaMalloc(&d_out, sizeof *out));
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof *in * n, cudaMemcpyHostToDevice));

    void *space = nullptr;
    size_t bytes = 0;
    CUDA_CHECK(cub::DeviceReduce::Sum(space, bytes, d_in, d_out, n));
    CUDA_CHECK(cudaMalloc(&space, bytes));
    CUDA_CHECK(cub::DeviceReduce::Sum(space, bytes, d_in, d_out, n));

    CUDA_CHECK(cudaMemcpy(out, d_out, sizeof *out, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(space));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
