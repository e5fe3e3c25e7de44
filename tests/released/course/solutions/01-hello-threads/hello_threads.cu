// Lab 01: every thread of a launch says who it is.

#include <stdio.h>

// Every thread runs this same code. Only blockIdx and threadIdx tell them apart.
__global__ void hello_kernel() {
    printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

extern "C" void hello_threads(int blocks, int threads_per_block) {
    hello_kernel<<<blocks, threads_per_block>>>();

    // The launch only queued the kernel. Its lines reach the terminal when we wait for it.
    cudaDeviceSynchronize();
}

int main() {
    hello_threads(2, 4); // 2 blocks of 4 threads: 8 lines
    return 0;
}
