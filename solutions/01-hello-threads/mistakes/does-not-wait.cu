// expect: missing-sync
// The function returns before the kernel has printed anything.
#include <stdio.h>

__global__ void hello_kernel() {
    printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

extern "C" void hello_threads(int blocks, int threads_per_block) {
    hello_kernel<<<blocks, threads_per_block>>>(); // <-
}
