// expect: low-occupancy
// Where a multiprocessor holds 1,536 threads, only one block of 1,024 fits.
#include "../../common/cuda_check.h"

constexpr int MAX_THREADS = 1024;

__global__ void __launch_bounds__(MAX_THREADS)
    saxpy_kernel(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}

int choose_block_size() {
    cudaDeviceProp device;
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    return device.maxThreadsPerBlock;
}

extern "C" void saxpy(float a, const float *x, float *y, int n) {
    size_t bytes = sizeof(float) * n;
    float *d_x, *d_y;
    CUDA_CHECK(cudaMalloc(&d_x, bytes));
    CUDA_CHECK(cudaMalloc(&d_y, bytes));
    CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice));
    int threads = choose_block_size();
    int blocks = (n + threads - 1) / threads;
    saxpy_kernel<<<blocks, threads>>>(a, d_x, d_y, n); // <-
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_x));
    CUDA_CHECK(cudaFree(d_y));
}
