// expect: missing-entry-point
// Without extern "C", C++ gives the function another name in the compiled file.
#include <stdio.h>

__global__ void hello_kernel() {
    printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

void hello_threads(int blocks, int threads_per_block) { // <-
    hello_kernel<<<blocks, threads_per_block>>>();
    cudaDeviceSynchronize();
}
