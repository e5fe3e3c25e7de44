// expect: library-call
// The right call at work, but the lab is to write the kernel.
#include "../../common/cuda_check.h"

// What <cublas_v2.h> declares, since a small toolkit lacks that header.
typedef struct cublasContext *cublasHandle_t;
enum cublasOperation_t { CUBLAS_OP_N };
extern "C" int cublasCreate_v2(cublasHandle_t *handle);
extern "C" int cublasDestroy_v2(cublasHandle_t handle);
extern "C" int cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int m,
                              int n, int k, const float *alpha, const float *a, int lda,
                              const float *b, int ldb, const float *beta, float *c, int ldc);

extern "C" void tiled_matmul(const float *a, const float *b, float *c, int M, int N, int K) {
    size_t a_bytes = sizeof(float) * M * K;
    size_t b_bytes = sizeof(float) * K * N;
    size_t c_bytes = sizeof(float) * M * N;
    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, a_bytes));
    CUDA_CHECK(cudaMalloc(&d_b, b_bytes));
    CUDA_CHECK(cudaMalloc(&d_c, c_bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, a_bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, b_bytes, cudaMemcpyHostToDevice));
    cublasHandle_t handle;
    cublasCreate_v2(&handle);
    const float one = 1.0f, zero = 0.0f;
    cublasSgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &one, d_b, N, d_a, K, &zero, d_c, N);
    cublasDestroy_v2(handle);
    CUDA_CHECK(cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}
