// Lab 02, tuned: four elements for each thread, in one 16-byte access.
//
// Memory takes long to answer, so it is busy only while many bytes are on their way. With 4 bytes
// for each access, even a GPU full of threads does not ask for enough.

#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

// A float4 must lie on a multiple of 16 bytes, as all that cudaMalloc returns does.
__global__ void add_kernel(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n / 4) {
        float4 x = reinterpret_cast<const float4 *>(a)[i];
        float4 y = reinterpret_cast<const float4 *>(b)[i];
        reinterpret_cast<float4 *>(c)[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    }

    // Up to three elements are left over.
    if (i < n % 4) {
        int last = n - 1 - i;
        c[last] = a[last] + b[last];
    }
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n) {
    size_t bytes = sizeof(float) * n;
    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMalloc(&d_c, bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));

    int blocks = (n - 1) / (4 * THREADS) + 1;
    add_kernel<<<blocks, THREADS>>>(d_a, d_b, d_c, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}
