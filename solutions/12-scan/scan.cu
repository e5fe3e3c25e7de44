// Lab 12: running totals, out[i] = in[0] + ... + in[i], for any length.

#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

// Each block scans its own part of data in place, and notes that part's total in totals.
__global__ void scan_blocks(int *data, int *totals, int n) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;

    sums[t] = i < n ? data[i] : 0;
    __syncthreads();

    // After each round, a sum reaches twice as far back.
    for (int distance = 1; distance < THREADS; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads(); // all have read before anyone writes
        sums[t] += earlier;
        __syncthreads(); // all have written before anyone reads again
    }

    if (i < n) {
        data[i] = sums[t];
    }
    if (t == THREADS - 1) {
        totals[blockIdx.x] = sums[t];
    }
}

// totals has been scanned, so totals[b - 1] is the sum of everything before block b.
__global__ void add_earlier_blocks(int *data, const int *totals, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (blockIdx.x > 0 && i < n) {
        data[i] += totals[blockIdx.x - 1];
    }
}

// Blocks cannot wait for each other, but a launch starts only when the one before it has ended.
void scan_on_device(int *d_data, int n) {
    int blocks = (n + THREADS - 1) / THREADS;
    int *d_totals;
    CUDA_CHECK(cudaMalloc(&d_totals, sizeof(int) * blocks));

    scan_blocks<<<blocks, THREADS>>>(d_data, d_totals, n);
    CUDA_CHECK(cudaGetLastError());

    if (blocks > 1) {
        scan_on_device(d_totals, blocks); // the same problem, 256 times smaller
        add_earlier_blocks<<<blocks, THREADS>>>(d_data, d_totals, n);
        CUDA_CHECK(cudaGetLastError());
    }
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

int main() {
    // The README's example. It should print 3 4 11 11 15 16 22 25.
    const int n = 8;
    int in[n] = {3, 1, 7, 0, 4, 1, 6, 3};
    int out[n] = {};

    scan(in, out, n);

    for (int i = 0; i < n; i++) {
        printf("%d%c", out[i], i + 1 < n ? ' ' : '\n');
    }
    return 0;
}
