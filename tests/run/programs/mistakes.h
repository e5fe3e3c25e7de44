// Mistakes on the host, each beside its correct twin: `PROGRAM NAME wrong|right`. A comment names
// the finding on the line to blame, after "advice" if it is that; "and" marks the finding's second
// line.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

enum { N = 4096, BYTES = N * sizeof(int), HALF = N / 2 };
const cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

#define ALL N / 128, 128
#define ONE_HALF HALF / 128, 128

static bool wrong;
static int *device, *total, *pinned, *managed, host[N];
static volatile int seen;
static cudaStream_t first, second, apart; // `apart` does not wait for the default stream
static cudaEvent_t event;

struct Case {
    const char *name;
    void (*run)();
    bool has_twins;
};

// clang-format off
#define CASE(name) {#name, name, true}
#define SPECIAL_CASE(name) {#name, name, false}
// clang-format on

// Without arguments, lists the cases that have twins.
template <size_t count> int run_case(const Case (&cases)[count], int argc, char **argv) {
    if (argc == 1) {
        for (auto &each : cases)
            if (each.has_twins)
                puts(each.name);
        return 0;
    }
    wrong = strcmp(argv[2], "wrong") == 0;
    cudaMalloc(&device, BYTES);
    cudaMalloc(&total, 4);
    cudaMallocHost(&pinned, BYTES);
    cudaMallocManaged(&managed, BYTES);
    cudaMemset(device, 0, BYTES);
    cudaMemset(total, 0, 4);
    memset(managed, 0, BYTES);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    cudaDeviceSynchronize();
    for (auto &each : cases)
        if (strcmp(each.name, argv[1]) == 0)
            each.run();
    cudaDeviceReset();
    return 0;
}
