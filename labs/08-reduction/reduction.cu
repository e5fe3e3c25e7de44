// Lab 08: add up n floats, with many threads working together.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 8

#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

__global__ void reduce_kernel(const float *in, float *sum, int n) {
    // TODO 1: Make it right: each thread adds its element to *sum. Grade that.

    // TODO 3: Make it fast: the block adds up its own elements first, and adds to *sum once.
}

// in points to n floats and sum to one, in the CPU's memory.
extern "C" void reduce_sum(const float *in, float *sum, int n) {
    float *d_in, *d_sum;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof(float) * n));
    CUDA_CHECK(cudaMalloc(&d_sum, sizeof(float)));
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof(float) * n, cudaMemcpyHostToDevice));

    // TODO 2: What does *d_sum hold at this point?

    int blocks = (n + THREADS - 1) / THREADS;
    reduce_kernel<<<blocks, THREADS>>>(d_in, d_sum, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(sum, d_sum, sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_sum));
}

// The grader does not call main(), so change it as you like.
int main() {
    // The README's example. It should print 25.
    const int n = 8;
    float in[n] = {3, 1, 7, 0, 4, 1, 6, 3};
    float sum = 0;

    reduce_sum(in, &sum, n);

    printf("%g\n", sum);
    return 0;
}
