// Lab 03, tuned: four elements for each thread, in one 16-byte access, as in lab 02.
//
// The division stays exact. It happens while other warps wait for memory, so it costs no time.

#include "../../common/cuda_check.h"

#include <math.h>

constexpr int THREADS = 128;

__global__ void reciprocal_kernel(const float *in, float *out, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n / 4) {
        float4 x = reinterpret_cast<const float4 *>(in)[i];
        reinterpret_cast<float4 *>(out)[i] = make_float4(1 / x.x, 1 / x.y, 1 / x.z, 1 / x.w);
    }

    // Up to three elements are left over.
    if (i < n % 4) {
        int last = n - 1 - i;
        out[last] = 1 / in[last];
    }
}

extern "C" void reciprocal_gpu(const float *in, float *out, int n) {
    size_t bytes = sizeof(float) * n;
    float *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, bytes));
    CUDA_CHECK(cudaMalloc(&d_out, bytes));
    CUDA_CHECK(cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice));

    int blocks = (n - 1) / (4 * THREADS) + 1;
    reciprocal_kernel<<<blocks, THREADS>>>(d_in, d_out, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}

extern "C" void reciprocal_cpu(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++) {
        out[i] = 1 / in[i];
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
