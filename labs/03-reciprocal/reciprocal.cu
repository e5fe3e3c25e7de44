// Lab 03: out[i] = 1 / in[i], with every CUDA call checked and every element verified.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 3

#include "../../common/cuda_check.h"

#include <math.h>

__global__ void reciprocal_kernel(const float *in, float *out, int n) {
    // TODO 1: Compute this thread's element.
}

// in and out point to n floats each, in the CPU's memory. When an allocation, a copy or the launch
// fails, print a message and exit with a status other than 0. CUDA_CHECK does both.
extern "C" void reciprocal_gpu(const float *in, float *out, int n) {
    size_t bytes = n * sizeof(float);

    float *d_in;
    CUDA_CHECK(cudaMalloc(&d_in, bytes));
    // TODO 2: Allocate the output too, and copy the input to the GPU.

    // TODO 3: Launch the kernel in blocks of 256 threads, and check that the launch worked.

    // TODO 4: Copy the result back, and free the output.
    CUDA_CHECK(cudaFree(d_in));
}

// The reference: the same job in a plain loop, simple enough to trust.
extern "C" void reciprocal_cpu(const float *in, float *out, int n) {
    // TODO 5: Fill out, on the CPU.
}

// Returns the first index i at which
//     fabs(actual[i] - expected[i]) <= tolerance * fabs(expected[i])
// does not hold, or -1 if it holds everywhere. A NaN is a mismatch.
extern "C" int verify(const float *expected, const float *actual, int n, float tolerance) {
    // TODO 6: Compare the arrays. For now, this calls the first element wrong.
    return 0;
}

// The grader does not call main(), so change it as you like.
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
