// Lab 11, tuned: 16 bytes for each load, and a copy of the bins for each lane.
//
// With one copy, the 32 random bins that a warp counts at once fall on the banks at random, and
// the fullest bank sets the pace. With a column for each lane, each lane has a bank to itself.

#include "../../common/cuda_check.h"

constexpr int BINS = 256;
constexpr int WARP = 32;
constexpr int THREADS = 1024; // many, to share the cost of clearing and merging 32 copies

// Adds the counts to bins, which have to start at 0.
__global__ void __launch_bounds__(THREADS)
    histogram_kernel(const unsigned char *data, int *bins, int n) {
    __shared__ int counts[BINS][WARP];
    int t = threadIdx.x, lane = t % WARP;
    for (int bin = t / WARP; bin < BINS; bin += THREADS / WARP) {
        counts[bin][lane] = 0;
    }
    __syncthreads();

    // Still atomic: the other warps use the same columns.
    for (int i = blockIdx.x * THREADS + t; i < n / 16; i += gridDim.x * THREADS) {
        uint4 chunk = reinterpret_cast<const uint4 *>(data)[i];
        unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
        for (unsigned word : words) {
            for (int shift = 0; shift < 32; shift += 8) {
                atomicAdd(&counts[word >> shift & 0xff][lane], 1);
            }
        }
    }
    if (blockIdx.x == 0 && t < n % 16) { // up to 15 bytes are left over
        atomicAdd(&counts[data[n - 1 - t]][lane], 1);
    }
    __syncthreads();

    // Each lane starts at its own column, so that the banks stay apart here too.
    if (t < BINS) {
        int count = 0;
        for (int i = 0; i < WARP; i++) {
            count += counts[t][(lane + i) % WARP];
        }
        atomicAdd(&bins[t], count);
    }
}

extern "C" void histogram(const unsigned char *data, int *bins, int n) {
    unsigned char *d_data;
    int *d_bins;
    CUDA_CHECK(cudaMalloc(&d_data, n));
    CUDA_CHECK(cudaMalloc(&d_bins, sizeof(int) * BINS));
    CUDA_CHECK(cudaMemcpy(d_data, data, n, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemset(d_bins, 0, sizeof(int) * BINS));

    // No more blocks than the GPU holds at once.
    int multiprocessors, resident;
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, histogram_kernel, THREADS, 0));
    int blocks = min((n - 1) / (16 * THREADS) + 1, resident * multiprocessors);
    histogram_kernel<<<blocks, THREADS>>>(d_data, d_bins, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(bins, d_bins, sizeof(int) * BINS, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_data));
    CUDA_CHECK(cudaFree(d_bins));
}
