// expect: wrong-result
// blockDim is how many threads a block has. The block's number is blockIdx.
#include <stdio.h>

__global__ void hello_kernel() {
    printf("Hello from block %d, thread %d\n", blockDim.x, threadIdx.x); // <-
}

extern "C" void hello_threads(int blocks, int threads_per_block) {
    hello_kernel<<<blocks, threads_per_block>>>();
    cudaDeviceSynchronize();
}
