// CUB's inclusive scan.
#include "cuda_check.h"

#include <cub/device/device_scan.cuh>

extern "C" void ceiling(const int *in, int *out, int n) {
    int *d_in;
    int *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof *in * n));
    CUDA_CHECK(cudaMalloc(&d_out, sizeof *out * n));
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof *in * n, cudaMemcpyHostToDevice));

    void *space = nullptr;
    size_t bytes = 0;
    CUDA_CHECK(cub::DeviceScan::InclusiveSum(space, bytes, d_in, d_out, n));
    CUDA_CHECK(cudaMalloc(&space, bytes));
    CUDA_CHECK(cub::DeviceScan::InclusiveSum(space, bytes, d_in, d_out, n));

    CUDA_CHECK(cudaMemcpy(out, d_out, sizeof *out * n, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(space));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
