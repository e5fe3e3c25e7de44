// The error that each kind of wrong call returns. None of these is sticky.
#include "api.h"

__device__ int variable[4];
__constant__ int table[4];
__managed__ int managed_variable;

__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void with_tile(int *out) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = 1;
    __syncthreads();
    if (out)
        *out = tile[0];
}
static void no_kernel() {}
static void CUDART_CB do_nothing(void *) {}
static void CUDART_CB call_back(cudaStream_t, cudaError_t, void *) {}

static char *device, *other, *pinned, *managed;
alignas(4096) static char host[16384];
static void *pointer;
static size_t size;
static int number;

static void launches() {
    SHOW_LAUNCH(idle<<<1, 1025>>>());
    SHOW_LAUNCH(idle<<<1, dim3(32, 33)>>>());
    SHOW_LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
    SHOW_LAUNCH(idle<<<0, 1>>>());
    SHOW_LAUNCH(idle<<<1, 0>>>());
    SHOW_LAUNCH(idle<<<dim3(1, 65536), 1>>>());
    SHOW_LAUNCH(idle<<<0x80000000u, 1>>>());
    SHOW_LAUNCH(idle<<<1, 1, 49152>>>());
    SHOW_LAUNCH(idle<<<1, 1, 49153>>>());
    SHOW_LAUNCH(with_tile<<<1, 1, 49152>>>(nullptr));
    SHOW_LAUNCH(bounded<<<1, 65>>>());
    SHOW(cudaLaunchKernel((void *)idle, 1, 2000, nullptr));
    SHOW(cudaLaunchKernel((void *)no_kernel, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr));
    SHOW(cudaLaunchCooperativeKernel((void *)idle, 100000, 256, nullptr));
    SHOW(cudaLaunchCooperativeKernel((void *)idle, 1, 2000, nullptr));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    SHOW_LAUNCH(idle<<<1, 1, 65536>>>());
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    cudaFuncAttributes attributes;
    SHOW(cudaFuncGetAttributes(&attributes, (void *)no_kernel));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, idle, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, idle, 2048, 0));
    SHOW_VALUE(number);

    idle<<<1, 1025>>>();
    SHOW(cudaDeviceSynchronize());
    idle<<<1, 1025>>>();
    SHOW_LAUNCH(idle<<<1, 1>>>());
    idle<<<1, 1025>>>();
    SHOW(cudaSetDevice(99));
}

static void allocations() {
    size_t huge = (size_t)1 << 46;
    pointer = host;
    SHOW(cudaMalloc(&pointer, huge));
    SHOW_VALUE(pointer == nullptr);
    SHOW(cudaMalloc(&pointer, (size_t)-4));
    pointer = host;
    SHOW(cudaMalloc(&pointer, 0));
    SHOW_VALUE(pointer == nullptr);
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMallocManaged(&pointer, 0));
    SHOW(cudaMallocManaged(&pointer, 4, 0));
    SHOW(cudaMallocHost(&pointer, 0));
    SHOW(cudaHostAlloc(&pointer, 4, 64));
    SHOW(cudaMallocPitch(&pointer, &size, 0, 4));
    SHOW(cudaMallocPitch(&pointer, &size, 1 << 20, 1 << 26));
    SHOW(cudaMallocAsync(&pointer, 0, 0));

    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(host));
    SHOW(cudaFree(device + 4));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(managed));
    SHOW(cudaFreeAsync(nullptr, 0));
    SHOW(cudaFreeArray(nullptr));
    CHECK(cudaGetSymbolAddress(&pointer, variable));
    SHOW(cudaFree(pointer));
    CHECK(cudaMalloc(&pointer, 4 << 20));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaMemcpy(pointer, host, 4, UP));
    SHOW(cudaMemset(pointer, 0, 4));

    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostUnregister(nullptr));
    SHOW(cudaHostRegister(host, 0, 0));
    SHOW(cudaHostRegister(nullptr, 4, 0));
    SHOW(cudaHostRegister(pinned, 4, 0));
    SHOW(cudaHostRegister(host, 8192, 0));
    SHOW(cudaHostRegister(host + 4096, 8192, 0));
    SHOW(cudaHostUnregister(host + 4096));
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, pinned, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, pinned, 1));
    SHOW(cudaHostGetDevicePointer(&pointer, managed, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, device, 0));

    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, absent = {cudaMemLocationTypeDevice, 99};
    SHOW(cudaMemPrefetchAsync(managed, 1024, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 0, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 1024, absent, 0));
    SHOW(cudaMemPrefetchAsync(device, 1024, gpu, 0));
    SHOW(cudaMemAdvise(managed, 1024, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaMemAdvise(device, 1024, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal));
}

static void copies() {
    SHOW(cudaMemcpy(device, host, 1025, UP));
    SHOW(cudaMemcpy(host, device + 1000, 25, DOWN));
    SHOW(cudaMemcpy(device, other, 2048, ACROSS));
    SHOW(cudaMemcpy(managed, host, 1025, UP));
    SHOW(cudaMemcpy(pinned, device, 1025, DOWN));
    SHOW(cudaMemcpy(nullptr, host, 4, UP));
    SHOW(cudaMemcpy(device, nullptr, 4, UP));
    SHOW(cudaMemcpy(nullptr, device, 4, DOWN));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, UP));
    SHOW(cudaMemcpy(device, host, 4, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(device, host, 4, DOWN));
    SHOW(cudaMemcpy(host, device, 4, UP));
    SHOW(cudaMemcpy(device, other, 4, UP));
    SHOW(cudaMemcpy(device, other, 4, DOWN));
    SHOW(cudaMemcpy(device, host, 4, ACROSS));
    SHOW(cudaMemcpy(host, device, 4, ACROSS));
    SHOW(cudaMemcpy(host, host + 8, 4, UP));
    SHOW(cudaMemcpy(host, host + 8, 4, DOWN));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pinned, device, 4, UP));
    SHOW(cudaMemcpy(device, pinned, 4, DOWN));
    SHOW(cudaMemcpy(device, pinned, 4, ACROSS));
    SHOW(cudaMemcpy(managed, host, 4, DOWN));
    SHOW(cudaMemcpy(host, managed, 4, UP));
    SHOW(cudaMemcpyAsync(host, device, 4, UP));
    SHOW(cudaMemcpyAsync(device, host, 1025, UP));
    SHOW(cudaMemcpyPeer(device, 0, other, 99, 4));

    SHOW(cudaMemset(device, 0, 1025));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(device, 16, 0, 32, 2));
    SHOW(cudaMemset2D(device, 512, 0, 32, 3));
    SHOW(cudaMemcpy2D(device, 16, host, 32, 32, 2, UP));
    SHOW(cudaMemcpy2D(device, 32, host, 16, 32, 2, UP));
    SHOW(cudaMemcpy2D(device, 16, host, 16, 32, 1, UP));
    SHOW(cudaMemcpy2D(device, 0, host, 0, 32, 1, UP));
    SHOW(cudaMemset2D(device, 16, 0, 32, 1));
    SHOW(cudaMemcpy2D(device, 512, host, 32, 32, 3, UP));
    SHOW(cudaMemcpy2D(host, 32, device, 32, 32, 2, UP));

    SHOW(cudaMemcpyToSymbol(table, host, 17));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 16));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, DOWN));
    SHOW(cudaMemcpyToSymbol(table, device, 4));
    SHOW(cudaMemcpyToSymbol(table, device, 4, 0, ACROSS));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaMemcpyToSymbol(&table, host, 4));
    SHOW(cudaMemcpyToSymbol(device, host, 4));
    SHOW(cudaMemcpyToSymbol(managed_variable, host, 4));
    SHOW(cudaMemcpyFromSymbol(host, variable, 4, 0, UP));
    SHOW(cudaMemcpyFromSymbol(host, variable, 20));
    SHOW(cudaMemcpy(variable, host, 4, UP));
    SHOW(cudaMemcpy(host, variable, 4, DOWN));
    SHOW(cudaGetSymbolAddress(&pointer, host));
    SHOW(cudaGetSymbolSize(&size, host));
}

static void devices() {
    cudaDeviceProp properties;
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 99));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(99, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaSetDeviceFlags(0x1000));
    SHOW(cudaDeviceGetLimit(&size, (cudaLimit)99));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
}

static void streams_and_events() {
    cudaStream_t stream;
    cudaEvent_t recorded, fresh, untimed;
    float time;
    SHOW(cudaStreamCreateWithFlags(&stream, 7));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaEventCreateWithFlags(&fresh, 64));
    SHOW(cudaEventCreateWithFlags(&fresh, cudaEventInterprocess));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaEventSynchronize(nullptr));
    SHOW(cudaStreamWaitEvent(0, nullptr));
    SHOW(cudaLaunchHostFunc(0, nullptr, nullptr));
    SHOW(cudaStreamAddCallback(0, call_back, nullptr, 1));
    CHECK(cudaEventCreate(&recorded));
    CHECK(cudaEventCreate(&fresh));
    CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    CHECK(cudaEventRecord(recorded));
    CHECK(cudaEventRecord(untimed));
    CHECK(cudaDeviceSynchronize());
    SHOW(cudaEventQuery(fresh));
    SHOW(cudaEventSynchronize(fresh));
    SHOW(cudaStreamWaitEvent(0, fresh));
    SHOW(cudaEventElapsedTime(&time, recorded, fresh));
    SHOW(cudaEventElapsedTime(&time, recorded, untimed));
    SHOW(cudaEventElapsedTime(nullptr, recorded, recorded));
    SHOW(cudaEventElapsedTime(&time, recorded, recorded));
    SHOW_VALUE(time == 0);
}

// Makes a call during a capture, and shows what becomes of the capture.
#define WHILE_CAPTURING(...)                                                                       \
    do {                                                                                           \
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));                        \
        SHOW(__VA_ARGS__);                                                                         \
        show_status("  then the end", cudaStreamEndCapture(stream, &graph));                       \
    } while (0)

static void captures() {
    cudaStream_t stream, second;
    cudaEvent_t event;
    cudaGraph_t graph;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamCreate(&second));
    CHECK(cudaEventCreate(&event));
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaGraphLaunch(nullptr, stream));
    SHOW(cudaGraphDestroy(nullptr));
    WHILE_CAPTURING(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    WHILE_CAPTURING(cudaDeviceSynchronize());
    WHILE_CAPTURING(cudaStreamSynchronize(stream));
    WHILE_CAPTURING(cudaStreamQuery(stream));
    WHILE_CAPTURING(cudaStreamSynchronize(second));
    WHILE_CAPTURING(cudaStreamQuery(second));
    WHILE_CAPTURING(cudaEventSynchronize(event));
    WHILE_CAPTURING(cudaMemsetAsync(nullptr, 0, 4, stream));
    WHILE_CAPTURING(cudaFree(other));
    WHILE_CAPTURING(cudaMalloc(&pointer, 4));
    WHILE_CAPTURING(cudaMallocHost(&pointer, 4));
    WHILE_CAPTURING(cudaMemcpy(device, host, 4, UP));
    WHILE_CAPTURING(cudaMemset(device, 0, 4));
    WHILE_CAPTURING(cudaMemcpyAsync(device, host, 4, UP, stream));
    WHILE_CAPTURING(cudaLaunchKernel((void *)idle, 1, 1, nullptr, 0, 0));
    WHILE_CAPTURING(cudaLaunchKernel((void *)idle, 1, 2000, nullptr, 0, stream));
    WHILE_CAPTURING(cudaLaunchHostFunc(stream, do_nothing, nullptr));
    WHILE_CAPTURING(cudaStreamAddCallback(stream, call_back, nullptr, 0));
    WHILE_CAPTURING((cudaEventRecord(event, stream), cudaEventSynchronize(event)));
    WHILE_CAPTURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(second, event)));
    WHILE_CAPTURING((cudaEventRecord(event, stream), cudaStreamWaitEvent(second, event),
                     cudaMemsetAsync(device, 0, 4, second)));
}

static void arrays_and_textures() {
    cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
    cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>();
    cudaArray_t array;
    SHOW(cudaMallocArray(&array, &three, 4, 4));
    SHOW(cudaMallocArray(&array, &floats, 0, 4));
    SHOW(cudaMallocArray(&array, &floats, 1 << 20, 4));
    SHOW(cudaMalloc3DArray(&array, &floats, make_cudaExtent(4, 0, 4)));
    CHECK(cudaMallocArray(&array, &ints, 4, 4));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 4, UP));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 5, UP));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 4, UP));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, DOWN));
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(4, 4, 1);
    SHOW(cudaMemcpy3D(&copy));
    copy.srcPtr = make_cudaPitchedPtr(host, 2, 2, 4);
    copy.dstPtr = make_cudaPitchedPtr(device, 16, 16, 4);
    copy.kind = UP;
    SHOW(cudaMemcpy3D(&copy));

    cudaTextureObject_t texture;
    cudaResourceDesc resource = {};
    cudaTextureDesc filtered = {}, normalized = {}, plain = {};
    filtered.filterMode = cudaFilterModeLinear;
    normalized.readMode = cudaReadModeNormalizedFloat;
    resource.res.array.array = array;
    SHOW(cudaCreateTextureObject(&texture, &resource, &filtered, nullptr));
    SHOW(cudaCreateTextureObject(&texture, &resource, &normalized, nullptr));
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {device + 4, floats, 16};
    SHOW(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
    resource.res.linear = {device, floats, 16};
    SHOW(cudaCreateTextureObject(&texture, &resource, &normalized, nullptr));
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {device, floats, 5, 2, 20};
    SHOW(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
    SHOW(cudaDestroyTextureObject(0));
}

int main() {
    CHECK(cudaMalloc(&device, 1024));
    CHECK(cudaMalloc(&other, 4096));
    CHECK(cudaMallocHost(&pinned, 1024));
    CHECK(cudaMallocManaged(&managed, 1024));
    CHECK(cudaMemset(device, 0, 1024));
    CHECK(cudaMemset(other, 0, 4096));
    launches();
    copies();
    allocations();
    devices();
    streams_and_events();
    arrays_and_textures();
    captures();
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(device));
}
