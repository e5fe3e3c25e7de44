// Lab 02: c[i] = a[i] + b[i], with one thread for each element.
// Read README.md, fill in the TODOs, then run: ./cudalab grade 2

#include "../../common/cuda_check.h"

__global__ void add_kernel(const float *a, const float *b, float *c, int n) {
    // TODO 1: Work out which element is this thread's, from blockIdx.x, blockDim.x and
    // threadIdx.x, and add that one element. A few threads may have no element: they do nothing.
}

// The grader calls this function. a, b and c point to n floats each, in the CPU's memory.
extern "C" void vector_add(const float *a, const float *b, float *c, int n) {
    size_t bytes = n * sizeof(float);

    // The GPU has memory of its own. By custom, pointers into it start with d_, for "device".
    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMalloc(&d_c, bytes));

    // The order is: to, from, size in bytes, direction.
    CUDA_CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));

    int threads_per_block = 256;
    int blocks = 1; // TODO 2: Launch just enough blocks to give every element a thread.
    add_kernel<<<blocks, threads_per_block>>>(d_a, d_b, d_c, n);
    CUDA_CHECK(cudaGetLastError());

    // TODO 3: The sums are in the GPU's memory. Copy them back into c.

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}

// The grader does not call main(), so change it as you like.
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
