// expect: out-of-bounds
// An unsigned counter is never below 0, so this loop runs off the front of the arrays.
#include "../../common/cuda_check.h"

#include <math.h>

__global__ void reciprocal_kernel(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = 1.0f / in[i];
    }
}

extern "C" void reciprocal_gpu(const float *in, float *out, int n) {
    size_t bytes = n * sizeof(float);
    float *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));
    int threads_per_block = 256;
    int blocks = (n + threads_per_block - 1) / threads_per_block;
    reciprocal_kernel<<<blocks, threads_per_block>>>(d_in, d_out, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}

extern "C" void reciprocal_cpu(const float *in, float *out, int n) {
    for (size_t i = n - 1; i >= 0; i--) { // <-
        out[i] = 1.0f / in[i];            // <-
    }
}

extern "C" int verify(const float *expected, const float *actual, int n, float tolerance) {
    for (int i = 0; i < n; i++) {
        bool close = fabsf(actual[i] - expected[i]) <= tolerance * fabsf(expected[i]);
        if (!close) {
            return i;
        }
    }
    return -1;
}
