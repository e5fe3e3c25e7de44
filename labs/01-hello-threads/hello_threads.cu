// Lab 01: every thread of a launch says who it is.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 1

#include <stdio.h>

// __global__ marks a kernel: a function that the CPU launches and that every thread of the launch
// runs on the GPU.
__global__ void hello_kernel() {
    // TODO 1: Print this thread's line with printf, in the format
    //     "Hello from block %d, thread %d\n"
    // blockIdx.x is the number of this thread's block, and threadIdx.x its number in that block.
}

// The grader calls this function. Keep its name, its parameters and extern "C".
extern "C" void hello_threads(int blocks, int threads_per_block) {
    // TODO 2: Launch hello_kernel in the shape that the parameters ask for. A launch looks like
    //     some_kernel<<<how many blocks, how many threads in each>>>(arguments);

    // TODO 3: A launch returns at once, before the kernel has run. Wait for the GPU with
    // cudaDeviceSynchronize(), so that every line is printed when this function returns.
}

// The grader does not call main(), so change it as you like.
int main() {
    hello_threads(2, 4); // 2 blocks of 4 threads: 8 lines
    return 0;
}
