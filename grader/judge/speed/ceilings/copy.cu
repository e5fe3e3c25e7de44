// The ceiling of work that memory holds back. Only the copy is timed.
#include "cuda_check.h"

extern "C" void ceiling(size_t bytes) {
    void *from, *to;
    CUDA_CHECK(cudaMalloc(&from, bytes));
    CUDA_CHECK(cudaMalloc(&to, bytes));
    CUDA_CHECK(cudaMemset(from, 0x5a, bytes));
    CUDA_CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaFree(from));
    CUDA_CHECK(cudaFree(to));
}
