// Limits, flags and hints that a GPU refuses, and calls that are made during a capture.
#include "api.h"

#include <thread>

__global__ void nothing() {}
__global__ void allocate(bool really) {
    if (really)
        free(malloc(4));
}
__global__ void print(bool really) {
    if (really)
        printf("printed\n");
}

static int *device, *managed;
alignas(4096) static char host[8192];
static cudaStream_t stream, apart;
static const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};

// Before CUDA 13 these take a device's number.
#if CUDART_VERSION < 13000
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaMemAdvise cudaMemAdvise_v2
#endif

static size_t limit(cudaLimit which) {
    size_t value = 0;
    CHECK(cudaDeviceGetLimit(&value, which));
    return value;
}

static void limits() {
    nothing<<<1, 1>>>();
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
    allocate<<<1, 1>>>(true);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    SHOW_VALUE(limit(cudaLimitMallocHeapSize));
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 8 << 20));
    print<<<1, 1>>>(false);
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1500));
    SHOW_VALUE(limit(cudaLimitStackSize));
    SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 129));
    SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 128));
}

static void flags() {
    char id[16];
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleBlockingSync));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost));
    SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)4));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferEqual));
    SHOW(cudaFuncSetCacheConfig(nothing, (cudaFuncCache)4));
    SHOW(cudaDeviceGetPCIBusId(id, 12, 0));
    SHOW(cudaDeviceGetPCIBusId(id, 13, 0));
    SHOW(cudaHostRegister(host, 4096, 0x10));
    SHOW(cudaMemcpy(device, host, 0, (cudaMemcpyKind)5));
    SHOW(cudaMemcpy2D(device, 1ull << 31, host, 16, 16, 1, UP));
    cudaEvent_t event;
    CHECK(cudaEventCreate(&event));
    SHOW(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
}

static void hints() {
    int *spare;
    CHECK(cudaMallocManaged(&spare, 4));
    SHOW(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachGlobal | cudaMemAttachHost));
    SHOW(cudaStreamAttachMemAsync(stream, managed, 4096, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(cudaStreamLegacy, managed, 0, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(cudaStreamPerThread, managed, 0, cudaMemAttachSingle));
    SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal));
    SHOW(cudaStreamAttachMemAsync(stream, managed + 1, 0, cudaMemAttachHost));
    SHOW(cudaStreamAttachMemAsync(stream, managed, 2048, cudaMemAttachHost));
    SHOW(cudaMemPrefetchAsync(managed, 4096, cudaMemLocation{}, 0, stream));
    SHOW(cudaMemAdvise(managed, 4096, (cudaMemoryAdvise)0, gpu));
    SHOW(cudaMemAdvise(managed, 4096, (cudaMemoryAdvise)7, gpu));
    SHOW(cudaMemAdvise(managed, 4096, cudaMemAdviseSetReadMostly, cudaMemLocation{}));
    SHOW(cudaMemAdvise(managed, 4096, cudaMemAdviseSetPreferredLocation, cudaMemLocation{}));
    SHOW(cudaMemAdvise(managed, 4096, cudaMemAdviseUnsetPreferredLocation, cudaMemLocation{}));
    SHOW(cudaFreeAsync(spare, stream));
    CHECK(cudaDeviceSynchronize());
}

#define DURING_CAPTURE(mode, ...)                                                                  \
    do {                                                                                           \
        cudaGraph_t graph;                                                                         \
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureMode##mode));                        \
        nothing<<<1, 1, 0, stream>>>();                                                            \
        show_status(#mode " " #__VA_ARGS__, (__VA_ARGS__));                                        \
        show_status("  the capture", cudaStreamEndCapture(stream, &graph));                        \
    } while (0)

template <class Call> static cudaError_t in_another_thread(Call call) {
    cudaError_t status;
    std::thread([&] { status = call(); }).join();
    return status;
}

static cudaError_t end_capture() {
    cudaGraph_t graph;
    return cudaStreamEndCapture(stream, &graph);
}

static cudaError_t free_nothing() {
    return cudaFree(nullptr);
}

static cudaError_t free_nothing_relaxed() {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
    cudaError_t status = cudaFree(nullptr);
    CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
    return status;
}

static void captures() {
    cudaStreamCaptureStatus status;
    cudaEvent_t before, inside;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    float milliseconds;
    CHECK(cudaEventCreate(&before));
    CHECK(cudaEventCreate(&inside));
    CHECK(cudaEventRecord(before, apart));
    CHECK(cudaDeviceSynchronize());
    DURING_CAPTURE(Global, cudaStreamIsCapturing(cudaStreamLegacy, &status));
    DURING_CAPTURE(Global, cudaStreamIsCapturing(apart, &status));
    DURING_CAPTURE(Global, free_nothing());
    DURING_CAPTURE(Global, free_nothing_relaxed());
    DURING_CAPTURE(Global, in_another_thread(free_nothing));
    DURING_CAPTURE(ThreadLocal, in_another_thread(free_nothing));
    DURING_CAPTURE(Global, cudaFreeHost(nullptr));
    DURING_CAPTURE(Global, cudaHostRegister(host, 4096, 0));
    DURING_CAPTURE(Global, cudaMallocArray(&array, &format, 8, 8));
    DURING_CAPTURE(Global, cudaMemPrefetchAsync(managed, 4096, gpu, 0, stream));
    DURING_CAPTURE(Relaxed, cudaMemPrefetchAsync(managed, 4096, gpu, 0, stream));
    DURING_CAPTURE(Global, cudaMemPrefetchAsync(managed, 4096, gpu, 0, apart));
    DURING_CAPTURE(Global, cudaMemAdvise(managed, 4096, cudaMemAdviseSetReadMostly, gpu));
    DURING_CAPTURE(Global, cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachGlobal));
    DURING_CAPTURE(Global, cudaStreamQuery(apart));
    DURING_CAPTURE(Global, cudaDeviceSetLimit(cudaLimitStackSize, 1024));
    DURING_CAPTURE(Relaxed, cudaDeviceSetLimit(cudaLimitStackSize, 1024));
    DURING_CAPTURE(Relaxed, cudaFree(device));
    DURING_CAPTURE(Global, cudaEventRecord(inside, stream));
    SHOW(cudaEventQuery(inside));
    SHOW(cudaEventSynchronize(inside));
    SHOW(cudaEventElapsedTime(&milliseconds, before, inside));
    SHOW(cudaStreamWaitEvent(apart, inside));
    DURING_CAPTURE(Relaxed, in_another_thread(end_capture));
    DURING_CAPTURE(ThreadLocal, in_another_thread(end_capture));
    DURING_CAPTURE(Global, in_another_thread(end_capture));
}

static void after_reset() {
    cudaFuncCache preference;
    CHECK(cudaDeviceReset());
    CHECK(cudaDeviceGetCacheConfig(&preference));
    SHOW_VALUE(preference);
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
}

int main() {
    CHECK(cudaMalloc(&device, 4096));
    CHECK(cudaMallocManaged(&managed, 4096));
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    limits();
    flags();
    hints();
    captures();
    after_reset();
}
