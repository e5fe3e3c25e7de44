// expect: bad-format
// %f takes a double, and threadIdx.x is an unsigned int.
#include <stdio.h>

__global__ void hello_kernel() {
    printf("Hello from block %d, thread %.0f\n", blockIdx.x, threadIdx.x); // <-
}

extern "C" void hello_threads(int blocks, int threads_per_block) {
    hello_kernel<<<blocks, threads_per_block>>>();
    cudaDeviceSynchronize();
}
