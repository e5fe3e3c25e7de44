// What the examples take for granted. explain_test.c puts them in at the two marks.
#include <cstdio>
#include <cstdlib>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

// cuda_check.h

__global__ void twice(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 2 * in[i];
}

// A target counts only work that goes into the result, so this looks at what an example left there.
__global__ void twice_unless_huge(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i == 0 && out[0] > 1e30f ? 0 : 2 * in[i];
}

static auto last_kernel = twice;

#define STATEMENTS                                                                                 \
    void run(const float *in, float *out, float *d_in, float *d_out, int n, int blocks)

// The rest of the job, for an example that is about something else.
#define FINISH                                                                                     \
    last_kernel<<<blocks, 256>>>(d_in, d_out, n);                                                  \
    CUDA_CHECK(cudaGetLastError());                                                                \
    CUDA_CHECK(cudaMemcpy(out, d_out, n * sizeof(float), cudaMemcpyDeviceToHost));

// examples

extern "C" void run_example(const float *in, float *out, int n, int example, int is_side_work) {
    last_kernel = is_side_work ? twice_unless_huge : twice;
    float *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, n * sizeof(float)));
    CUDA_CHECK(cudaMalloc(&d_out, n * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(d_in, in, n * sizeof(float), cudaMemcpyHostToDevice));
    examples[example](in, out, d_in, d_out, n, (n + 255) / 256);
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));
}
