// The host's own arrays, graphs that refer to them, memory that is not set, and textures.
#include "mistakes.h"

#include <vector>

template <class T> __global__ void increment(T *values) {
    values[threadIdx.x] += 1;
}
template <class T> __global__ void move(T *to, const T *from) {
    to[threadIdx.x] = from[threadIdx.x];
}

// ---- Sizes ----

static void static_array() {
    static float weights[10];                                // static_array and
    cudaMemcpy(device, weights, sizeof weights + wrong, UP); // static_array bad-copy
}

static void static_slice() {
    cudaMemcpy(host + HALF, device, BYTES / 2 + wrong, DOWN); // static_slice bad-copy
}

static void stack_array() {
    int before[8] = {};
    int values[3][5] = {}; // stack_array and
    int after[8] = {};
    cudaMemcpy(device, values[1], 40 + wrong, UP); // stack_array bad-copy
    seen = before[seen] + after[seen];
}

__attribute__((noinline)) static void upload(const void *from, size_t bytes) {
    cudaMemcpy(device, from, bytes, UP); // callers_variable bad-copy
}

static void callers_variable() {
    float sum = 0; // callers_variable and
    upload(&sum, wrong ? sizeof(double) : sizeof sum);
}

static void heap_slice() {
    std::vector<int> values(100);
    cudaMemcpyAsync(&values[60 + wrong], device, 160, DOWN, first); // heap_slice bad-copy
}

static void host_rows() {
    int *rows = (int *)aligned_alloc(64, 4 * 64);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {device, 64, 64, 4};
    copy.dstPtr = {rows, 64, 64, 4};
    copy.dstPos.y = 2 + wrong;
    copy.extent = {4, 2, 1};
    copy.kind = DOWN;
    cudaMemcpy3D(&copy); // host_rows bad-copy
}

static void wide_fill() {
    for (int fine : {0, -1, -128, 255, 0xffff, 0x3f3f3f3f})
        cudaMemset(device, fine, BYTES);
    cudaMemset(device, wrong ? 1000 : 100, BYTES); // wide_fill advice bad-copy
}

// ---- Graphs ----

static void begin_capture(cudaStream_t stream = first) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

static cudaGraphExec_t end_capture(cudaStream_t stream = first) {
    cudaGraph_t graph;
    cudaGraphExec_t executable = nullptr;
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess)
        cudaGraphInstantiate(&executable, graph);
    return executable;
}

static void freed_source() {
    int *values = (int *)calloc(16, 4);
    begin_capture();
    cudaMemcpyAsync(device, values + 8, 32, UP, first); // freed_source use-after-free
    cudaGraphExec_t graph = end_capture();
    if (wrong)
        free(values); // freed_source and
    cudaGraphLaunch(graph, first);
    cudaStreamSynchronize(first);
    if (!wrong)
        free(values);
}

static cudaGraphExec_t capture_upload(const int *from) {
    begin_capture();
    cudaMemcpyAsync(device, from, 64, UP, first); // block_used_again use-after-free
    return end_capture();
}

static void block_used_again() {
    cudaGraphExec_t graph = nullptr;
    for (int round = 0; round < 2; round++) {
        std::vector<int> values(16);
        if (!graph || !wrong)
            graph = capture_upload(values.data());
        cudaGraphLaunch(graph, first);
        cudaStreamSynchronize(first);
    }
}

__attribute__((noinline)) static cudaGraphExec_t record_upload(const int *callers) {
    int own[4] = {}; // returned_frame and
    begin_capture();
    cudaMemcpyAsync(device, wrong ? own : callers, 16, UP, first); // returned_frame use-after-free
    return end_capture();
}

static void returned_frame() {
    int values[4] = {};
    cudaGraphLaunch(record_upload(values), first);
    cudaStreamSynchronize(first);
}

static void ended_block() {
    int outer = 0;
    begin_capture();
    {
        int inner = 0; // ended_block and
        int *from = wrong ? &inner : &outer;
        cudaMemcpyAsync(device, from, 4, UP, first); // ended_block advice use-after-free
    }
    cudaGraphLaunch(end_capture(), first);
    cudaStreamSynchronize(first);
}

static void escaped_launch() {
    begin_capture(apart);
    increment<<<1, 1, 0, apart>>>(device);
    increment<<<1, 1, 0, wrong ? 0 : apart>>>(total); // escaped_launch advice not-captured
    end_capture(apart);
}

static void escaped_fill() {
    begin_capture();
    cudaMemsetAsync(wrong ? device : total, 0, 4, second); // escaped_fill advice not-captured
    increment<<<1, 1, 0, first>>>(device);
    end_capture();
}

static void spoilt_capture() {
    begin_capture();
    increment<<<1, 1, 0, wrong ? 0 : first>>>(device); // spoilt_capture not-captured
    end_capture();
}

// ---- Unset memory ----

static void use_and_download(int count = 64) {
    increment<<<1, count>>>(device);
    cudaMemcpy(host, device, count * sizeof(int), DOWN);
}

static void unset_heap() {
    int *values = wrong ? new int[N] : new int[N]();
    cudaMemcpy(device, values, BYTES, UP); // unset_heap advice uninitialized-read
    use_and_download();
}

static void unset_last_element() {
    int *values = (int *)malloc(BYTES);
    for (int i = 0; i < 64 - wrong; i++)
        values[i] = i;
    cudaMemcpy(device, values, BYTES, UP); // unset_last_element advice uninitialized-read
    use_and_download();
    cudaMemcpy(host, device, BYTES, DOWN);
}

static void unset_stack() {
    int values[8 * N]; // the start lies deeper than any earlier call went
    if (!wrong)
        memset(values, 0, 256);
    cudaMemcpy(device, values, 256, UP); // unset_stack advice uninitialized-read
    use_and_download();
}

static void unset_pinned() {
    if (!wrong)
        memset(pinned, 0, 256);
    cudaMemcpyAsync(device, pinned, BYTES, UP); // unset_pinned advice uninitialized-read
    use_and_download();
}

static void unset_managed() {
    int *counts;
    cudaMallocManaged(&counts, 12); // unset_managed advice uninitialized-read
    counts[0] = 0;
    increment<<<1, 1>>>(counts);
    cudaDeviceSynchronize();
    counts[1 + wrong] = 0;
    increment<<<1, 2>>>(counts);
}

// Some of the tags equal the byte that fresh memory holds there.
struct Tagged {
    unsigned char tag;
    int value, spare[2];
};
__global__ void pick(const Tagged *items, int *out) {
    if (items[threadIdx.x].tag % 2)
        out[threadIdx.x] = items[threadIdx.x].value + 1;
}

static void unset_field() {
    Tagged *items = new Tagged[512];
    for (int i = 0; i < 256; i++)
        items[i].tag = i, items[i].value = i;
    cudaMemcpy(device, items, 512 * sizeof *items, UP); // unset_field advice uninitialized-read
    pick<<<1, wrong ? 512 : 256>>>((Tagged *)device, managed);
}

struct Record {
    int used[2], spare[6];
};
__global__ void start_records(Record *records) {
    records[threadIdx.x].used[0] = records[threadIdx.x].used[1] = 1;
}
__global__ void double_all(int *to, const int *from) {
    to[threadIdx.x] = 2 * from[threadIdx.x]; // spare_fields uninitialized-read
}

static void spare_fields() {
    int *records;
    cudaMalloc(&records, 4 * sizeof(Record));
    start_records<<<1, 4>>>((Record *)records);
    (wrong ? double_all : move<int>)<<<1, 32>>>(device, records);
    if (!wrong)
        move<<<1, 32>>>(managed, records);
    cudaMemcpy(host, device, 4 * sizeof(Record), DOWN);
}

__global__ void reverse(int *to, const int *from) {
    to[31 - threadIdx.x] = from[threadIdx.x]; // nothing_uploaded uninitialized-read
}
__global__ void shift(int *to, const int *from) {
    to[threadIdx.x + 1] = from[threadIdx.x]; // unset_tail advice uninitialized-read
}

static void move_input(void (*kernel)(int *, const int *), size_t bytes_set) {
    int *input;
    cudaMalloc(&input, 128);
    cudaMemset(input, 0, bytes_set);
    kernel<<<1, 32>>>(device, input);
    cudaMemcpy(host, device, BYTES, DOWN);
}

static void nothing_uploaded() {
    move_input(reverse, wrong ? 0 : 128);
}

static void unset_tail() {
    move_input(shift, wrong ? 32 : 128);
}

// ---- Textures ----

__global__ void sample(cudaTextureObject_t texture, int *out) {
    *out = tex2D<int>(texture, 0, 0);
}

static cudaTextureObject_t make_texture(size_t pitch, cudaTextureFilterMode filter) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture = 0;
    resource.res.pitch2D = {device, cudaCreateChannelDesc<int>(), 5, 4, pitch};
    sampling.filterMode = filter;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr); // odd_pitch bad-copy
    return texture;
}

static void odd_pitch() {
    make_texture(wrong ? 20 : 32, cudaFilterModePoint);
}

static void failed_texture_used() {
    sample<<<1, 1>>>(make_texture(32, cudaFilterModeLinear), total);
}

static const Case cases[] = {CASE(static_array),
                             CASE(static_slice),
                             CASE(stack_array),
                             CASE(callers_variable),
                             CASE(heap_slice),
                             CASE(host_rows),
                             CASE(wide_fill),
                             CASE(freed_source),
                             CASE(block_used_again),
                             CASE(returned_frame),
                             CASE(ended_block),
                             CASE(escaped_launch),
                             CASE(escaped_fill),
                             CASE(spoilt_capture),
                             CASE(unset_heap),
                             CASE(unset_last_element),
                             CASE(unset_stack),
                             CASE(unset_pinned),
                             CASE(unset_managed),
                             CASE(unset_field),
                             CASE(spare_fields),
                             CASE(nothing_uploaded),
                             CASE(unset_tail),
                             CASE(odd_pitch),
                             SPECIAL_CASE(failed_texture_used)};

int main(int argc, char **argv) {
    return run_case(cases, argc, argv);
}
