// What a kernel's fault does to later calls, and when a kernel's text appears. A fault spoils its
// process, so the program starts itself again for each case.
#include "api.h"

#include <atomic>
#include <cassert>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void idle() {}
__global__ void store(int *where) {
    *where = 1;
}
__global__ void trap() {
    __trap();
}
__global__ void insist(int value) {
    assert(value);
}
__global__ void store_in_shared(int index, int *out) {
    __shared__ volatile int tile[32];
    tile[index] = 1;
    *out = tile[index];
}
__global__ void say(int number) {
    printf("kernel %d\n", number);
}
static void CUDART_CB keep_status(cudaStream_t, cudaError_t status, void *kept) {
    *(std::atomic<cudaError_t> *)kept = status;
}

static int *device, host;
static cudaStream_t stream;
static cudaEvent_t event;

static void after_a_fault() {
    void *pointer;
    size_t size;
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&pointer, 4));
    SHOW(cudaMallocHost(&pointer, 4));
    SHOW(cudaMemcpy(&host, device, 4, DOWN));
    SHOW(cudaMemset(device, 0, 4));
    SHOW_LAUNCH(idle<<<1, 1>>>());
    SHOW_LAUNCH(idle<<<1, 2000>>>());
    SHOW(cudaGetDevice(&host));
    SHOW(cudaGetDeviceCount(&host));
    SHOW(cudaSetDevice(0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&host, cudaDevAttrWarpSize, 0));
    SHOW(cudaFuncGetAttributes(&attributes, idle));
    SHOW(cudaMemGetInfo(&size, &size));
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventQuery(event));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(device));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&pointer, 4));
    SHOW_LAUNCH(idle<<<1, 1>>>());
    SHOW(cudaDeviceSynchronize());
}

static void null_pointer() {
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    after_a_fault();
}

static void misaligned() {
    store<<<1, 1>>>((int *)((char *)device + 1));
    SHOW(cudaMemcpy(&host, device, 4, DOWN));
    SHOW(cudaGetLastError());
}

static void trapped() {
    std::atomic<cudaError_t> status(cudaErrorNotReady);
    trap<<<1, 1, 0, stream>>>();
    cudaStreamAddCallback(stream, keep_status, &status, 0);
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaGetLastError());
    for (int tries = 0; tries < 1000 && status == cudaErrorNotReady; tries++)
        usleep(1000); // after a fault, synchronising does not wait for the callback
    printf("the callback got %s\n", cudaGetErrorName(status));
}

static void asserted() {
    insist<<<1, 1>>>(0);
    SHOW(cudaFree(device));
    SHOW(cudaGetLastError());
}

static void far_past_shared_memory() {
    say<<<1, 1>>>(1);
    store_in_shared<<<1, 1>>>(1 << 20, device);
    SHOW(cudaDeviceSynchronize());
}

static void reset_unawares() {
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&device, 4));
}

static void printing() {
    say<<<1, 1>>>(1);
    puts("launched");
    SHOW(cudaMemcpy(&host, device, 4, DOWN));
    say<<<1, 1, 0, stream>>>(2);
    SHOW(cudaStreamSynchronize(stream));
    say<<<1, 1>>>(3);
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventSynchronize(event));
    say<<<1, 1>>>(4);
    SHOW(cudaFree(device));
    say<<<1, 1>>>(5);
    SHOW(cudaDeviceReset());
    say<<<1, 1>>>(6); // and the program ends without waiting
}

static void (*const cases[])() = {null_pointer,           misaligned,     trapped, asserted,
                                  far_past_shared_memory, reset_unawares, printing};

static void run_apart(int number) {
    char digit[] = {(char)('0' + number), 0}, *arguments[] = {digit, digit, nullptr};
    pid_t child;
    printf("-- case %d\n", number);
    fflush(stdout);
    if (posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, arguments, environ) != 0)
        exit(1);
    waitpid(child, nullptr, 0);
}

int main(int argc, char **argv) {
    if (argc == 1) {
        for (int i = 0; i < COUNT_OF(cases); i++)
            run_apart(i);
        return 0;
    }
    CHECK(cudaMalloc(&device, 1024));
    CHECK(cudaMemset(device, 0, 1024));
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaEventCreate(&event));
    cases[atoi(argv[1]) % COUNT_OF(cases)]();
}
