// What the programs about the runtime API share.
#pragma once

#include "report.h"

// Prints what a call returns, and the last error if that differs. Then clears the last error.
#define SHOW(...) show_status(#__VA_ARGS__, (__VA_ARGS__))
// The same for a launch, which returns nothing.
#define SHOW_LAUNCH(...)                                                                           \
    do {                                                                                           \
        __VA_ARGS__;                                                                               \
        show_status(#__VA_ARGS__, cudaPeekAtLastError());                                          \
    } while (0)
#define SHOW_VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

// Before CUDA 13 these take no edge data.
#if CUDART_VERSION < 13000
#define cudaGraphAddDependencies(graph, from, to, data, count)                                     \
    cudaGraphAddDependencies(graph, from, to, count)
#define cudaGraphRemoveDependencies(graph, from, to, data, count)                                  \
    cudaGraphRemoveDependencies(graph, from, to, count)
#define cudaGraphGetEdges(graph, from, to, data, count) cudaGraphGetEdges(graph, from, to, count)
#endif

inline void show_status(const char *call, cudaError_t status) {
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", call, cudaGetErrorName(status));
    if (last != status)
        printf(", last error %s", cudaGetErrorName(last));
    printf("\n");
    fflush(stdout);
}

const cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost,
                     ACROSS = cudaMemcpyDeviceToDevice;
