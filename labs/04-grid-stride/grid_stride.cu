// Lab 04: x[i] *= y[i] for any n, with however many threads the caller gives us.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 4

#include "../../common/cuda_check.h"

__global__ void scale_kernel(float *x, const float *y, size_t n) {
    // TODO 1: If the grid has T threads in all, thread t handles elements t, t + T, t + 2T, ...
}

// x and y point to n floats each, in the CPU's memory.
extern "C" void scale(float *x, const float *y, size_t n, int blocks, int threads_per_block) {
    // TODO 2: Get the inputs to the GPU.

    // TODO 3: Launch the kernel once, in exactly the shape that the parameters ask for.

    // TODO 4: Get the result into x, and free what you allocated.
}

// The grader does not call main(), so change it as you like.
int main() {
    const int n = 10;

    // First a thread for each element, then half as many. Both should print 10 20 ... 100.
    const int block_sizes[] = {10, 5};
    for (int threads : block_sizes) {
        float x[n] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
        float y[n] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10};
        scale(x, y, n, 1, threads);

        printf("1 block of %2d threads:", threads);
        for (int i = 0; i < n; i++) {
            printf(" %g", x[i]);
        }
        printf("\n");
    }
    return 0;
}
