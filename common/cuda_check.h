// CUDA calls report a failure only through the value that they return. Wrap each one:
//
//     CUDA_CHECK(cudaMalloc(&d_data, bytes));
//
// A launch returns nothing, so ask right after it:
//
//     kernel<<<blocks, threads>>>(d_data);
//     CUDA_CHECK(cudaGetLastError());
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

// A macro, so that the message can quote the call and give the caller's file and line.
#define CUDA_CHECK(call) cuda_check((call), #call, __FILE__, __LINE__)

inline void cuda_check(cudaError_t status, const char *call, const char *file, int line) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}
