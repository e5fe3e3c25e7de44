// The program's calls of the runtime, each sent as it returns, with a backtrace.
#include "host/gpu/recorder/recorder.h"

#include "host/client/harness.h"

#include <cuda_runtime_api.h>
#include <generated_cuda_runtime_api_meta.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local GpuRecord current; // the call that this thread is in
static _Thread_local int depth;

static void read_malloc(const void *parameters, GpuRecord *record) {
    const cudaMalloc_v3020_params *call = parameters; // the others begin alike
    record->bytes = call->size;
    record->address = record->error ? 0 : (uintptr_t)*call->devPtr;
}

static void read_malloc_pitch(const void *parameters, GpuRecord *record) {
    const cudaMallocPitch_v3020_params *call = parameters;
    record->bytes = (record->error ? call->width : *call->pitch) * call->height;
    record->address = record->error ? 0 : (uintptr_t)*call->devPtr;
}

static void read_malloc_3d(const void *parameters, GpuRecord *record) {
    const cudaMalloc3D_v3020_params *call = parameters;
    size_t row = record->error ? call->extent.width : call->pitchedDevPtr->pitch;
    record->bytes = row * call->extent.height * call->extent.depth;
    record->address = record->error ? 0 : (uintptr_t)call->pitchedDevPtr->ptr;
}

static void read_free(const void *parameters, GpuRecord *record) {
    record->address = (uintptr_t)((const cudaFree_v3020_params *)parameters)->devPtr;
}

static void read_memcpy(const void *parameters, GpuRecord *record) {
    const cudaMemcpy_v3020_params *call = parameters;
    record->address = (uintptr_t)call->dst;
    record->source = (uintptr_t)call->src;
    record->bytes = call->count;
    record->direction =
        call->kind <= cudaMemcpyDeviceToDevice ? (GpuDirection)call->kind : GPU_DEVICE_TO_DEVICE;
}

static void read_memset(const void *parameters, GpuRecord *record) {
    const cudaMemset_v3020_params *call = parameters;
    record->address = (uintptr_t)call->devPtr;
    record->bytes = call->count;
    record->direction = GPU_SET;
}

static void read_launch(const void *parameters, GpuRecord *record) {
    const cudaLaunchKernel_v7000_params *call = parameters;
    record->grid = (Dim3){call->gridDim.x, call->gridDim.y, call->gridDim.z};
    record->block = (Dim3){call->blockDim.x, call->blockDim.y, call->blockDim.z};
    record->dynamic_shared_bytes = call->sharedMem;
}

static void read_launch_config(const void *parameters, GpuRecord *record) {
    const cudaLaunchConfig_t *config =
        ((const cudaLaunchKernelExC_v11060_params *)parameters)->config;
    if (config)
        read_launch(&(cudaLaunchKernel_v7000_params){.gridDim = config->gridDim,
                                                     .blockDim = config->blockDim,
                                                     .sharedMem = config->dynamicSmemBytes},
                    record);
}

static const struct {
    const char *name;
    void (*read)(const void *parameters, GpuRecord *record);
    GpuRecordKind kind;
    GpuMemory memory;
} known_calls[] = {
    {"cudaMalloc", read_malloc, GPU_RECORD_ALLOCATE, GPU_MEMORY_DEVICE},
    {"cudaMallocAsync", read_malloc, GPU_RECORD_ALLOCATE, GPU_MEMORY_DEVICE},
    {"cudaMallocFromPoolAsync", read_malloc, GPU_RECORD_ALLOCATE, GPU_MEMORY_DEVICE},
    {"cudaMallocPitch", read_malloc_pitch, GPU_RECORD_ALLOCATE, GPU_MEMORY_DEVICE},
    {"cudaMalloc3D", read_malloc_3d, GPU_RECORD_ALLOCATE, GPU_MEMORY_DEVICE},
    {"cudaMallocManaged", read_malloc, GPU_RECORD_ALLOCATE, GPU_MEMORY_MANAGED},
    {"cudaMallocHost", read_malloc, GPU_RECORD_ALLOCATE, GPU_MEMORY_PINNED},
    {"cudaHostAlloc", read_malloc, GPU_RECORD_ALLOCATE, GPU_MEMORY_PINNED},
    {"cudaFree", read_free, GPU_RECORD_FREE, 0},
    {"cudaFreeAsync", read_free, GPU_RECORD_FREE, 0},
    {"cudaFreeHost", read_free, GPU_RECORD_FREE, 0},
    {"cudaMemcpy", read_memcpy, GPU_RECORD_COPY, 0},
    {"cudaMemcpyAsync", read_memcpy, GPU_RECORD_COPY, 0},
    {"cudaMemset", read_memset, GPU_RECORD_COPY, 0},
    {"cudaMemsetAsync", read_memset, GPU_RECORD_COPY, 0},
    {"cudaLaunchKernel", read_launch, GPU_RECORD_LAUNCH, 0},
    {"cudaLaunchCooperativeKernel", read_launch, GPU_RECORD_LAUNCH, 0},
    {"cudaLaunchKernelExC", read_launch_config, GPU_RECORD_LAUNCH, 0},
};

static bool is_one_of(const char *name, const char *const *names) {
    for (; *names; names++)
        if (strcmp(name, *names) == 0)
            return true;
    return false;
}

// CUPTI's names may end in a version or a stream mode: cudaMemcpy_ptds_v7000.
static void copy_name(GpuRecord *record, const char *name) {
    name += strspn(name, "_");
    int length = (int)strcspn(name, "_");
    snprintf(record->name, sizeof record->name, "%.*s", length, name);
}

static void read_parameters(const CUpti_CallbackData *call, GpuRecord *record) {
    for (size_t i = 0; i < sizeof known_calls / sizeof *known_calls; i++) {
        if (strcmp(record->name, known_calls[i].name) != 0)
            continue;
        record->kind = known_calls[i].kind;
        record->memory = known_calls[i].memory;
        if (call->functionParams)
            known_calls[i].read(call->functionParams, record);
    }
    if (record->kind == GPU_RECORD_LAUNCH && call->symbolName)
        snprintf(record->kernel, sizeof record->kernel, "%s", call->symbolName);
}

// Registered after the runtime's own handler, so that it runs while there is still a context.
static void settle_at_exit(void) {
    atexit(recorder_settle);
}

static void enter(const CUpti_CallbackData *call) {
    current = (GpuRecord){.kind = GPU_RECORD_CALL, .correlation = call->correlationId};
    copy_name(&current, call->functionName);
    if (strcmp(current.name, "cudaDeviceReset") == 0)
        recorder_settle();
    current.start = recorder_now();
}

static void leave(const CUpti_CallbackData *call) {
    static const char *const without_status[] = {"cudaGetErrorString", "cudaGetErrorName",
                                                 "cudaCreateChannelDesc", NULL};
    static const char *const routine[] = {"cudaGetLastError", "cudaPeekAtLastError",
                                          "cudaGetDevice", NULL};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    current.end = recorder_now();
    if (!call->functionReturnValue || is_one_of(current.name, without_status))
        return;
    current.error = (int32_t) * (const cudaError_t *)call->functionReturnValue;
    if (!current.error && is_one_of(current.name, routine))
        return;
    read_parameters(call, &current);
    pthread_once(&once, settle_at_exit);
    cudalab_send_record(&current, sizeof current, true);
    if (!cold_after_call(&current))
        recorder_give_up("no room on the GPU to empty its cache");
}

static void CUPTIAPI on_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *data) {
    (void)context, (void)domain, (void)id;
    const CUpti_CallbackData *call = data;
    if (call->callbackSite == CUPTI_API_ENTER) {
        if (depth++ == 0)
            enter(call);
    } else if (depth > 0 && --depth == 0) {
        leave(call);
    }
}

CUptiResult calls_start(void) {
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = nvidia.cuptiSubscribe(&subscriber, on_call, NULL);
    if (result != CUPTI_SUCCESS)
        return result;
    return nvidia.cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
}
