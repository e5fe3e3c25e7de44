// Lab 03: out[i] = 1 / in[i], with every CUDA call checked and every element verified.

#include "../../common/cuda_check.h"

#include <math.h>

__global__ void reciprocal_kernel(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    // 65,530 elements get 256 blocks of 256 threads, so six threads have nothing to do.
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

    // Did the kernel start? No later call would tell us that the launch was refused.
    CUDA_CHECK(cudaGetLastError());

    // Did it finish? This copy waits for the kernel, and fails if the kernel did.
    CUDA_CHECK(cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}

extern "C" void reciprocal_cpu(const float *in, float *out, int n) {
    for (int i = 0; i < n; i++) {
        out[i] = 1.0f / in[i];
    }
}

// Returns the first index at which the arrays differ by more than the tolerance, or -1.
extern "C" int verify(const float *expected, const float *actual, int n, float tolerance) {
    for (int i = 0; i < n; i++) {
        // Ask "is it close?", not "is it far?": with a NaN the answer to both is no.
        bool close = fabsf(actual[i] - expected[i]) <= tolerance * fabsf(expected[i]);
        if (!close) {
            return i;
        }
    }
    return -1;
}

int main() {
    const int n = 65530;
    static float in[n], expected[n], actual[n];
    for (int i = 0; i < n; i++) {
        in[i] = 0.5f * (i + 1);
    }

    reciprocal_cpu(in, expected, n);
    reciprocal_gpu(in, actual, n);

    int i = verify(expected, actual, n, 1e-6f);
    if (i >= 0) {
        printf("Mismatch at element %d: the CPU has %g, the GPU %g\n", i, expected[i], actual[i]);
        return 1;
    }
    printf("All %d elements agree: %g, %g, ..., %g\n", n, actual[0], actual[1], actual[n - 1]);
    return 0;
}
