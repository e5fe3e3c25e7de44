// Lab 04: x[i] *= y[i] for any n, with however many threads the caller gives us.

#include "../../common/cuda_check.h"

__global__ void scale_kernel(float *x, const float *y, size_t n) {
    // The casts make the products 64-bit, so that they cannot overflow in a huge grid.
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t threads_in_grid = (size_t)gridDim.x * blockDim.x;

    // The loop's condition is also the guard: a thread with no element never enters.
    for (size_t i = first; i < n; i += threads_in_grid) {
        x[i] *= y[i];
    }
}

extern "C" void scale(float *x, const float *y, size_t n, int blocks, int threads_per_block) {
    size_t bytes = n * sizeof(float);

    float *d_x, *d_y;
    CUDA_CHECK(cudaMalloc(&d_x, bytes));
    CUDA_CHECK(cudaMalloc(&d_y, bytes));

    // x is an input as well as the output, so it travels both ways.
    CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice));

    scale_kernel<<<blocks, threads_per_block>>>(d_x, d_y, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFree(d_x));
    CUDA_CHECK(cudaFree(d_y));
}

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
