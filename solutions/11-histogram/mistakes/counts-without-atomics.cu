// expect: race
// Two threads that meet the same value both read the old count, and one update is lost.
#include "../../common/cuda_check.h"

constexpr int BINS = 256;
constexpr int THREADS = 256;
constexpr int BYTES_PER_THREAD = 64;

__global__ void histogram_kernel(const unsigned char *data, int *bins, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        bins[data[i]]++; // <-
    }
}

extern "C" void histogram(const unsigned char *data, int *bins, int n) {
    unsigned char *d_data;
    int *d_bins;
    CUDA_CHECK(cudaMalloc(&d_data, n));
    CUDA_CHECK(cudaMalloc(&d_bins, sizeof(int) * BINS));
    CUDA_CHECK(cudaMemcpy(d_data, data, n, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemset(d_bins, 0, sizeof(int) * BINS));
    int bytes_per_block = THREADS * BYTES_PER_THREAD;
    int blocks = (n + bytes_per_block - 1) / bytes_per_block;
    histogram_kernel<<<blocks, THREADS>>>(d_data, d_bins, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(bins, d_bins, sizeof(int) * BINS, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_data));
    CUDA_CHECK(cudaFree(d_bins));
}
