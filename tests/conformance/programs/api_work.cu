// What correct calls do: copies of every shape, symbols, streams, graphs and questions.
#include "api.h"

#include <cooperative_groups.h>

enum { N = 1024, BYTES = N * sizeof(int) };

__device__ int variable[4] = {1, 2, 3, 4};
__constant__ int table[4];
__managed__ int counter = 7;

__global__ void step(int *values, int factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * factor + i;
}
__global__ void use_symbols() {
    variable[threadIdx.x] += table[threadIdx.x];
    atomicAdd(&counter, 1);
}
__global__ void reverse(int *values) {
    auto grid = cooperative_groups::this_grid();
    int mine = values[grid.thread_rank()];
    grid.sync();
    values[N - 1 - grid.thread_rank()] = mine;
}
__global__ void try_malloc(size_t bytes) {
    void *memory = malloc(bytes);
    counter = memory != nullptr;
    free(memory);
}

static int host[N], *device, *pinned;

static void count_up(int *values) {
    for (int i = 0; i < N; i++)
        values[i] = i;
}

static void report_device(const char *name) {
    CHECK(cudaMemcpy(host, device, BYTES, DOWN));
    report(name, host, N);
}

static void pitched_copies() {
    char *rows;
    size_t pitch;
    count_up(host);
    CHECK(cudaMallocPitch(&rows, &pitch, 600, 5));
    SHOW_VALUE(pitch);
    CHECK(cudaMemset2D(rows, pitch, 0x1ab, 600, 5));
    CHECK(cudaMemcpy2D(rows + pitch + 3, pitch, host, 100, 77, 3, UP));
    CHECK(cudaMemcpy2DAsync(device, 700, rows, pitch, 600, 5, ACROSS));
    report_device("2D");
    CHECK(cudaFree(rows));

    cudaPitchedPtr box;
    cudaExtent whole = make_cudaExtent(40, 6, 5);
    CHECK(cudaMalloc3D(&box, whole));
    SHOW_VALUE(box.pitch * 1000000 + box.xsize * 1000 + box.ysize);
    CHECK(cudaMemset3D(box, 9, whole));
    count_up(host);
    cudaMemcpy3DParms in = {}, out = {};
    in.srcPtr = out.dstPtr = make_cudaPitchedPtr(host, 64, 64, 8);
    in.dstPtr = out.srcPtr = box;
    in.srcPos = make_cudaPos(5, 1, 2), in.dstPos = make_cudaPos(3, 2, 1);
    in.extent = make_cudaExtent(21, 3, 4), out.extent = whole;
    in.kind = UP, out.kind = cudaMemcpyDefault;
    CHECK(cudaMemcpy3D(&in));
    CHECK(cudaMemcpy3D(&out));
    report("3D", host, N);
    CHECK(cudaFree(box.ptr));
}

static void array_copies() {
    cudaArray_t array;
    cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>();
    CHECK(cudaMalloc3DArray(&array, &ints, make_cudaExtent(8, 4, 3)));
    count_up(host);
    cudaMemcpy3DParms in = {}, out = {};
    in.srcPtr = make_cudaPitchedPtr(host, 64, 16, 5), in.dstArray = array;
    in.extent = make_cudaExtent(8, 4, 3), in.kind = UP;
    out.srcArray = array, out.srcPos = make_cudaPos(2, 1, 1);
    out.dstPtr = make_cudaPitchedPtr(device, 64, 16, 5);
    out.extent = make_cudaExtent(5, 3, 2), out.kind = ACROSS;
    CHECK(cudaMemcpy3D(&in));
    SHOW(cudaMemcpy3DAsync(&out));
    report_device("3D array");
    CHECK(cudaMemset(device, 0, BYTES));
    out.dstPos = make_cudaPos(4, 1, 0);
    SHOW(cudaMemcpy3D(&out));
    report_device("3D array, moved");
    report("its first row", host + 16, 8);
    out.dstPtr = make_cudaPitchedPtr(device, 64, 64, 5);
    SHOW(cudaMemcpy3D(&out));
    out.dstPtr = make_cudaPitchedPtr(device, 32, 32, 4);
    SHOW(cudaMemcpy3D(&out));
    out.dstPtr = make_cudaPitchedPtr(device, 20, 20, 5);
    SHOW(cudaMemcpy3D(&out));
    out.dstPtr = make_cudaPitchedPtr(device, 64, 64, 3);
    SHOW(cudaMemcpy3D(&out));
    CHECK(cudaMemset(device, 0, BYTES));
    CHECK(cudaFreeArray(array));

    CHECK(cudaMallocArray(&array, &ints, 10, 6));
    count_up(host);
    CHECK(cudaMemcpy2DToArray(array, 0, 0, host, 48, 40, 6, UP));
    CHECK(cudaMemcpy2DFromArray(host, 20, array, 8, 2, 16, 3, DOWN));
    report("2D array", host, N);
    CHECK(cudaFreeArray(array));
}

static void symbols() {
    int values[4] = {10, 20, 30, 40}, *address;
    size_t size;
    CHECK(cudaMemcpyToSymbol(table, values, 16));
    CHECK(cudaMemcpyToSymbolAsync(table, values, 4, 12));
    use_symbols<<<1, 4>>>();
    CHECK(cudaGetSymbolAddress((void **)&address, variable));
    CHECK(cudaGetSymbolSize(&size, variable));
    CHECK(cudaMemset(address, 0, 1));
    CHECK(cudaMemcpyFromSymbol(values, variable, size));
    report("symbols", values, 4);
    SHOW_VALUE(counter);
}

static void describe(const char *name, const void *pointer) {
    cudaPointerAttributes is;
    CHECK(cudaPointerGetAttributes(&is, pointer));
    printf("%s: type %d, device %d, on the device %d, on the host %d\n", name, is.type, is.device,
           is.devicePointer == pointer, is.hostPointer == pointer);
}

static void questions() {
    int *managed, least, greatest, priority;
    unsigned flags;
    size_t limit;
    cudaStream_t stream;
    CHECK(cudaMallocManaged(&managed, BYTES));
    describe("device", device + 1);
    describe("pinned", pinned + 1);
    describe("managed", managed + 1);
    SHOW_VALUE((size_t)device % 256);
    CHECK(cudaFree(managed));
    CHECK(cudaHostGetFlags(&flags, pinned));
    SHOW_VALUE(flags);
    CHECK(cudaGetDeviceFlags(&flags));
    SHOW_VALUE(flags);
    CHECK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    CHECK(cudaStreamGetPriority(stream, &priority));
    CHECK(cudaStreamGetFlags(stream, &flags));
    printf("priorities %d to %d, clamped to %d, flags %u\n", least, greatest, priority, flags);
    CHECK(cudaStreamDestroy(stream));
    CHECK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    SHOW_VALUE(limit);
    CHECK(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    SHOW_VALUE(limit);
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    for (size_t mebibytes : {32, 128}) {
        try_malloc<<<1, 1>>>(mebibytes << 20);
        finish_kernels();
        printf("malloc of %zu MiB: %d\n", mebibytes, counter);
    }
}

static void CUDART_CB triple_first(void *values) {
    *(int *)values *= 3;
}

// Forks into a second stream and joins it again.
static void issue_work(cudaStream_t first, cudaStream_t second, cudaEvent_t event, int factor) {
    CHECK(cudaMemcpyAsync(device, pinned, BYTES, UP, first));
    CHECK(cudaEventRecord(event, first));
    CHECK(cudaStreamWaitEvent(second, event));
    step<<<4, 128, 0, first>>>(device, factor);
    step<<<4, 128, 0, second>>>(device + N / 2, factor + 1);
    CHECK(cudaMemsetAsync(device + N - 1, 1, 4, second));
    CHECK(cudaEventRecord(event, second));
    CHECK(cudaStreamWaitEvent(first, event));
    CHECK(cudaMemcpyAsync(pinned, device, BYTES, DOWN, first));
    CHECK(cudaLaunchHostFunc(first, triple_first, pinned + 1));
}

static void streams_and_graphs() {
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaGraph_t graphs[2];
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo update;
    size_t nodes;
    CHECK(cudaStreamCreate(&first));
    CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    count_up(pinned);
    issue_work(first, second, event, 2);
    CHECK(cudaStreamSynchronize(first));
    report("streams", pinned, N);
    for (int i = 0; i < 2; i++) {
        CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
        issue_work(first, second, event, 3 + i);
        CHECK(cudaStreamEndCapture(first, &graphs[i]));
    }
    report("captured, not run", pinned, N);
    CHECK(cudaGraphGetNodes(graphs[0], nullptr, &nodes));
    SHOW_VALUE(nodes);
    CHECK(cudaGraphInstantiate(&executable, graphs[0]));
    CHECK(cudaGraphLaunch(executable, first));
    CHECK(cudaGraphLaunch(executable, first));
    CHECK(cudaGraphExecUpdate(executable, graphs[1], &update));
    CHECK(cudaGraphLaunch(executable, first));
    CHECK(cudaStreamSynchronize(first));
    report("graph", pinned, N);
}

// The nodes are added in the opposite order of their dependencies.
static void graph_by_hand() {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t nodes[3];
    CHECK(cudaGraphCreate(&graph, 0));
    for (int factor = 2; factor < 5; factor++) {
        void *arguments[] = {&device, &factor};
        cudaKernelNodeParams kernel = {(void *)step, 8, 128, 0, arguments, nullptr};
        CHECK(cudaGraphAddKernelNode(&nodes[factor - 2], graph, nullptr, 0, &kernel));
    }
    CHECK(cudaGraphAddDependencies(graph, nodes + 1, nodes, nullptr, 2));
    CHECK(cudaGraphInstantiate(&executable, graph));
    CHECK(cudaGraphLaunch(executable, 0));
    report_device("graph by hand");
}

static void other_launches() {
    int *scratch;
    void *arguments[] = {&scratch};
    CHECK(cudaMallocAsync(&scratch, BYTES, cudaStreamPerThread));
    CHECK(cudaMemcpyAsync(scratch, device, BYTES, ACROSS, cudaStreamPerThread));
    CHECK(cudaLaunchCooperativeKernel((void *)reverse, 8, 128, arguments, 0, cudaStreamPerThread));
    CHECK(cudaMemcpyAsync(device, scratch, BYTES, ACROSS, cudaStreamPerThread));
    CHECK(cudaFreeAsync(scratch, cudaStreamPerThread));
    report_device("cooperative");

    int *mapped;
    CHECK(cudaHostRegister(host, BYTES, cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&mapped, host, 0));
    step<<<8, 128>>>(mapped, 5);
    finish_kernels();
    CHECK(cudaHostUnregister(host));
    report("registered", host, N);
}

static void error_texts() {
    uint64_t hash = 0;
    for (int code : {0,   1,   2,   3,   9,   12,  13,  17,  20,  21,  26,  27,  35,  98,
                     100, 101, 209, 400, 401, 600, 700, 701, 702, 710, 712, 713, 716, 719,
                     720, 800, 801, 900, 901, 902, 903, 904, 905, 906, 907, 910, 999, 1000})
        for (const char *text :
             {cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code)})
            while (*text)
                hash = mix(hash ^ *text++);
    report("error texts", &hash, 1);
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    CHECK(cudaMalloc(&device, BYTES));
    CHECK(cudaMemset(device, 0, BYTES));
    CHECK(cudaMallocHost(&pinned, BYTES));
    pitched_copies();
    array_copies();
    symbols();
    questions();
    streams_and_graphs();
    graph_by_hand();
    other_launches();
    error_texts();

    int values[4];
    CHECK(cudaDeviceReset());
    CHECK(cudaMemcpyFromSymbol(values, variable, sizeof values));
    report("after a reset", values, 4);
}
