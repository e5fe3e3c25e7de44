// Times kernels as tutorials do, between two events, and prints "JOB VERSION MICROSECONDS" for
// each. The versions of one job do the same work. A program's arguments: [RUNS [JOB]].
#pragma once

#include "../../common/cuda_check.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int K = 1 << 10, M = 1 << 20;
constexpr int ELEMENTS = 16 * M; // in each array; two of them overflow any L2 cache
static float *a, *b, *c;         // a and b are between 0 and 1
static int *scattered;           // below ELEMENTS
static int runs = 21;
static const char *only_job;

__global__ void fill(float *a, float *b, int *scattered) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, hash = i * 2654435761u;
    hash = (hash ^ hash >> 15) * 2246822519u;
    hash ^= hash >> 13;
    scattered[i] = hash % ELEMENTS;
    a[i] = (hash >> 8) / 16777216.0f;
    b[i] = (hash % 1000 + 1) / 1001.0f;
}

static void start(int argc, char **argv) {
    runs = argc > 1 ? std::max(1, atoi(argv[1])) : runs;
    only_job = argc > 2 ? argv[2] : nullptr;
    for (float **array : {&a, &b, &c})
        CUDA_CHECK(cudaMalloc(array, sizeof(float) * ELEMENTS));
    CUDA_CHECK(cudaMalloc(&scattered, sizeof(int) * ELEMENTS));
    CUDA_CHECK(cudaMemset(c, 0, sizeof(float) * ELEMENTS));
    fill<<<ELEMENTS / 256, 256>>>(a, b, scattered);
}

static int finish() {
    for (void *array : {(void *)a, (void *)b, (void *)c, (void *)scattered})
        CUDA_CHECK(cudaFree(array));
    return 0;
}

// The median, after one run to warm up.
template <class Launch> static void measure(const char *job, const char *version, Launch launch) {
    if (only_job && strcmp(job, only_job) != 0)
        return;
    cudaEvent_t before, after;
    CUDA_CHECK(cudaEventCreate(&before));
    CUDA_CHECK(cudaEventCreate(&after));
    launch();
    CUDA_CHECK(cudaDeviceSynchronize());
    std::vector<float> times(runs);
    for (float &milliseconds : times) {
        CUDA_CHECK(cudaEventRecord(before));
        launch();
        CUDA_CHECK(cudaEventRecord(after));
        CUDA_CHECK(cudaEventSynchronize(after));
        CUDA_CHECK(cudaEventElapsedTime(&milliseconds, before, after));
    }
    CUDA_CHECK(cudaGetLastError());
    std::sort(times.begin(), times.end());
    printf("%s %s %.2f\n", job, version, 1000 * times[runs / 2]);
    fflush(stdout);
    CUDA_CHECK(cudaEventDestroy(before));
    CUDA_CHECK(cudaEventDestroy(after));
}

#define TIME(job, version, ...) measure(job, version, [&] { __VA_ARGS__; })

__device__ inline int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}
