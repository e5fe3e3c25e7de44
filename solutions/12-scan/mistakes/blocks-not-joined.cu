// expect: wrong-result
// Each block starts again from 0.
#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

__global__ void scan_blocks(int *data, int *totals, int n) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    sums[t] = i < n ? data[i] : 0;
    __syncthreads();
    for (int distance = 1; distance < THREADS; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
    if (i < n) {
        data[i] = sums[t];
    }
    if (t == THREADS - 1) {
        totals[blockIdx.x] = sums[t];
    }
}

void scan_on_device(int *d_data, int n) {
    int blocks = (n + THREADS - 1) / THREADS;
    int *d_totals;
    CUDA_CHECK(cudaMalloc(&d_totals, sizeof(int) * blocks));
    scan_blocks<<<blocks, THREADS>>>(d_data, d_totals, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_totals));
}

extern "C" void scan(const int *in, int *out, int n) {
    size_t bytes = sizeof(int) * n;
    int *d_data;
    CUDA_CHECK(cudaMalloc(&d_data, bytes));
    CUDA_CHECK(cudaMemcpy(d_data, in, bytes, cudaMemcpyHostToDevice));
    scan_on_device(d_data, n);
    CUDA_CHECK(cudaMemcpy(out, d_data, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_data));
}
