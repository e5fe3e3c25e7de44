// expect: aliased-arguments
// __restrict__ says that `in` never changes, yet each round reads what the one before wrote there.
#include "../../common/cuda_check.h"

constexpr int THREADS = 256;

__global__ void fold(const float *__restrict__ in, float *__restrict__ out, int n) {
    while (n > 1) {
        int half = (n + 1) / 2;
        for (int i = threadIdx.x; i + half < n; i += THREADS) {
            out[i] = in[i] + in[i + half]; // <-
        }
        __syncthreads();
        n = half;
    }
}

extern "C" void reduce_sum(const float *in, float *sum, int n) {
    float *d_values;
    CUDA_CHECK(cudaMalloc(&d_values, sizeof(float) * n));
    CUDA_CHECK(cudaMemcpy(d_values, in, sizeof(float) * n, cudaMemcpyHostToDevice));

    fold<<<1, THREADS>>>(d_values, d_values, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(sum, d_values, sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_values));
}
