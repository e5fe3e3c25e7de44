// Lab 06: y = a * x + y, in blocks that keep any GPU full.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 6

#include "../../common/cuda_check.h"

constexpr int MAX_THREADS = 512;

// A promise to the compiler: no launch has larger blocks. It plans the kernel's registers by that.
__global__ void __launch_bounds__(MAX_THREADS)
    saxpy_kernel(float a, const float *x, float *y, int n) {
    // TODO 1: Update this thread's element of y.
}

int choose_block_size() {
    // TODO 2: This is legal everywhere, but leaves much of a GPU empty. Find a block size that
    // fills the GPU that the program is running on.
    return 32;
}

// x and y point to n floats each, in the CPU's memory.
extern "C" void saxpy(float a, const float *x, float *y, int n) {
    size_t bytes = sizeof(float) * n;
    float *d_x, *d_y;
    CUDA_CHECK(cudaMalloc(&d_x, bytes));
    CUDA_CHECK(cudaMalloc(&d_y, bytes));
    CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice));

    int threads = choose_block_size();
    int blocks = (n + threads - 1) / threads;
    saxpy_kernel<<<blocks, threads>>>(a, d_x, d_y, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_x));
    CUDA_CHECK(cudaFree(d_y));
}

// The grader does not call main(), so change it as you like.
int main() {
    cudaDeviceProp device;
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    printf("%s has %d multiprocessors.\n", device.name, device.multiProcessorCount);
    printf("Each holds up to %d threads, in up to %d blocks.\n", device.maxThreadsPerMultiProcessor,
           device.maxBlocksPerMultiProcessor);
    printf("Chosen: blocks of %d threads.\n", choose_block_size());

    // It should print 12 24 36 48.
    const int n = 4;
    float x[n] = {1, 2, 3, 4};
    float y[n] = {10, 20, 30, 40};
    saxpy(2.0f, x, y, n);
    printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
    return 0;
}
