// expect: excess-traffic
// Right, but each of the log n passes moves the whole array through global memory.
#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

__global__ void add_from(const int *in, int *out, int distance, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        out[i] = in[i] + (i >= distance ? in[i - distance] : 0); // <-
    }
}

extern "C" void scan(const int *in, int *out, int n) {
    size_t bytes = sizeof(int) * n;
    int *d_data, *d_next;
    CUDA_CHECK(cudaMalloc(&d_next, bytes));
    CUDA_CHECK(cudaMalloc(&d_data, bytes));
    CUDA_CHECK(cudaMemcpy(d_data, in, bytes, cudaMemcpyHostToDevice));
    for (int distance = 1; distance < n; distance *= 2) {
        add_from<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_data, d_next, distance, n);
        CUDA_CHECK(cudaGetLastError());
        int *d_done = d_next;
        d_next = d_data;
        d_data = d_done;
    }
    CUDA_CHECK(cudaMemcpy(out, d_data, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_data));
    CUDA_CHECK(cudaFree(d_next));
}
