// Lab 02: c[i] = a[i] + b[i], with one thread for each element.

#include "../../common/cuda_check.h"

__global__ void add_kernel(const float *a, const float *b, float *c, int n) {
    // Skip the threads of all earlier blocks, then count within this one.
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    // The last block may reach past the end of the arrays.
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n) {
    size_t bytes = n * sizeof(float);

    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMalloc(&d_c, bytes));

    CUDA_CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));

    // Round up: a part-filled last block is still a block.
    int threads_per_block = 256;
    int blocks = (n + threads_per_block - 1) / threads_per_block;
    add_kernel<<<blocks, threads_per_block>>>(d_a, d_b, d_c, n);
    CUDA_CHECK(cudaGetLastError());

    // This copy waits for the kernel, so no cudaDeviceSynchronize() is needed.
    CUDA_CHECK(cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}

int main() {
    const int n = 1 << 20;
    static float a[n], b[n], c[n]; // static, because 12 MB would not fit on the stack
    for (int i = 0; i < n; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }

    vector_add(a, b, c, n);

    int wrong = 0;
    for (int i = 0; i < n; i++) {
        wrong += c[i] != a[i] + b[i];
    }
    printf("c = %.0f, %.0f, %.0f, ..., %.0f\n", c[0], c[1], c[2], c[n - 1]);
    printf("%d of %d sums are wrong\n", wrong, n);
    return wrong == 0 ? 0 : 1;
}
