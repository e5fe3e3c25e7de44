// expect: race
// An atomic with block scope does not keep two blocks from adding at once.
#include "../../common/cuda_check.h"

constexpr int BINS = 256;
constexpr int THREADS = 256;
constexpr int BYTES_PER_THREAD = 64; // enough counting to pay for merging a block's bins

// Adds the counts to bins, which have to start at 0.
__global__ void histogram_kernel(const unsigned char *data, int *bins, int n) {
    // The block's private copy. Shared memory starts with whatever was left in it.
    __shared__ int counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
        counts[bin] = 0;
    }
    __syncthreads(); // nobody counts before every bin is 0

    // Still atomic: two threads of this block may meet the same value.
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&counts[data[i]], 1);
    }
    __syncthreads(); // nobody merges before all have counted

    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
        atomicAdd_block(&bins[bin], counts[bin]); // <-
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
