// cuBLAS's matrix product in FP32. It is built like a submission, which links no libraries.
#include "cuda_check.h"

#include <cublas_v2.h>
#include <dlfcn.h>

#define CUBLAS(function, ...) check(#function, find<decltype(&function)>(#function)(__VA_ARGS__))

template <typename Function> static Function find(const char *name) {
    void *library = dlopen("libcublas.so", RTLD_LAZY);
    void *function = library ? dlsym(library, name) : nullptr;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return reinterpret_cast<Function>(function);
}

static void check(const char *name, cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "%s failed with status %d\n", name, status);
        exit(EXIT_FAILURE);
    }
}

extern "C" void ceiling(const float *a, const float *b, float *c, int M, int N, int K) {
    // The default mode keeps to FP32, unless the environment says otherwise.
    setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
    static cublasHandle_t handle;
    if (!handle) {
        CUBLAS(cublasCreate_v2, &handle);
        CUBLAS(cublasSetMathMode, handle, CUBLAS_DEFAULT_MATH);
    }

    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, sizeof(float) * M * K));
    CUDA_CHECK(cudaMalloc(&d_b, sizeof(float) * K * N));
    CUDA_CHECK(cudaMalloc(&d_c, sizeof(float) * M * N));
    CUDA_CHECK(cudaMemcpy(d_a, a, sizeof(float) * M * K, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, sizeof(float) * K * N, cudaMemcpyHostToDevice));

    // cuBLAS is column-major, so it sees the transposes: c' = b' a'.
    const float one = 1, zero = 0;
    CUBLAS(cublasSgemm_v2, handle, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &one, d_b, N, d_a, K, &zero,
           d_c, N);

    CUDA_CHECK(cudaMemcpy(c, d_c, sizeof(float) * M * N, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
}
