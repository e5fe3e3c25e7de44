// expect: compile-error
// A kernel is launched with <<<blocks, threads>>>, not called.
#include <stdio.h>

__global__ void hello_kernel() {
    printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

extern "C" void hello_threads(int blocks, int threads_per_block) {
    hello_kernel(); // <-
    cudaDeviceSynchronize();
}
