// CUB's histogram of bytes.
#include "cuda_check.h"

#include <cub/device/device_histogram.cuh>

extern "C" void ceiling(const unsigned char *in, int *out, int n) {
    unsigned char *d_in;
    int *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof *in * n));
    CUDA_CHECK(cudaMalloc(&d_out, sizeof *out * 256));
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof *in * n, cudaMemcpyHostToDevice));

    void *space = nullptr;
    size_t bytes = 0;
    CUDA_CHECK(cub::DeviceHistogram::HistogramEven(space, bytes, d_in, d_out, 257, 0, 256, n));
    CUDA_CHECK(cudaMalloc(&space, bytes));
    CUDA_CHECK(cub::DeviceHistogram::HistogramEven(space, bytes, d_in, d_out, 257, 0, 256, n));

    CUDA_CHECK(cudaMemcpy(out, d_out, sizeof *out * 256, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(space));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
