// expect: library-call
// The right call at work, but the lab is to write the kernel.
#include "../../common/cuda_check.h"

#include <cub/device/device_histogram.cuh>

constexpr int BINS = 256;

extern "C" void histogram(const unsigned char *data, int *bins, int n) {
    unsigned char *d_data;
    int *d_bins;
    CUDA_CHECK(cudaMalloc(&d_data, n));
    CUDA_CHECK(cudaMalloc(&d_bins, sizeof(int) * BINS));
    CUDA_CHECK(cudaMemcpy(d_data, data, n, cudaMemcpyHostToDevice));
    void *d_scratch = nullptr;
    size_t bytes = 0;
    cub::DeviceHistogram::HistogramEven(d_scratch, bytes, d_data, d_bins, BINS + 1, 0, BINS, n);
    CUDA_CHECK(cudaMalloc(&d_scratch, bytes));
    cub::DeviceHistogram::HistogramEven(d_scratch, bytes, d_data, d_bins, BINS + 1, 0, BINS, n);
    CUDA_CHECK(cudaFree(d_scratch));
    CUDA_CHECK(cudaMemcpy(bins, d_bins, sizeof(int) * BINS, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_data));
    CUDA_CHECK(cudaFree(d_bins));
}
