#include "host/client/cudart/api.h"

#define PITCH_ALIGNMENT 512

static cudaError_t ask_for_memory(Message message, void **pointer) {
    message.arguments[3] = !pointer;
    cudaError_t error = forward(&message);
    if (pointer)
        *pointer = error == cudaSuccess ? (void *)message.results[0] : NULL;
    return error;
}

static cudaError_t allocate(Destination destination, void **pointer, size_t size,
                            AllocationKind kind, unsigned flags) {
    Message message = {OP_ALLOCATE, destination.name, destination.stream,
                       .arguments = {size, kind, flags}};
    return ask_for_memory(message, pointer);
}

static cudaError_t allocate_rows(Destination destination, void **pointer, size_t *pitch,
                                 size_t width, size_t height, size_t depth) {
    size_t row = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT, size = 0;
    if (row < width || __builtin_mul_overflow(row, height, &size) ||
        __builtin_mul_overflow(size, depth, &size))
        size = SIZE_MAX;
    uint64_t rows[] = {width, row};
    Message message = {OP_ALLOCATE, destination.name, destination.stream,
                       .arguments = {size, ALLOCATION_DEVICE}, .payload = {{rows, sizeof rows}}};
    cudaError_t error = ask_for_memory(message, pitch ? pointer : NULL);
    if (error == cudaSuccess && pitch)
        *pitch = size ? row : 0;
    return error;
}

API cudaError_t cudaMalloc(void **pointer, size_t size) {
    return allocate(ON_STREAM(0), pointer, size, ALLOCATION_DEVICE, 0);
}

API cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    return allocate(ON_STREAM(0), pointer, size, ALLOCATION_MANAGED, flags);
}

API cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return allocate(ON_STREAM(0), pointer, size, ALLOCATION_PINNED, 0);
}

API cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return allocate(ON_STREAM(0), pointer, size, ALLOCATION_PINNED, flags);
}

API cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    return allocate(ON_STREAM(stream), pointer, size, ALLOCATION_ASYNC, 0);
}

API cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return allocate_rows(ON_STREAM(0), pointer, pitch, width, height, 1);
}

API cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitched, struct cudaExtent extent) {
    if (!pitched)
        return REFUSE(cudaErrorInvalidValue);
    pitched->xsize = extent.width;
    pitched->ysize = extent.height;
    return allocate_rows(ON_STREAM(0), &pitched->ptr, &pitched->pitch, extent.width, extent.height,
                         extent.depth);
}

API cudaError_t cudaFree(void *pointer) {
    return FORWARD(OP_FREE, .arguments = {WORD(pointer), ALLOCATION_DEVICE});
}

API cudaError_t cudaFreeHost(void *pointer) {
    return FORWARD(OP_FREE, .arguments = {WORD(pointer), ALLOCATION_PINNED});
}

API cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return FORWARD(OP_FREE, .stream = stream_word(stream),
                   .arguments = {WORD(pointer), ALLOCATION_ASYNC});
}

API cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    return FORWARD(OP_HOST_REGISTER, .arguments = {WORD(pointer), size, flags});
}

API cudaError_t cudaHostUnregister(void *pointer) {
    return FORWARD(OP_FREE, .arguments = {WORD(pointer), ALLOCATION_REGISTERED});
}

API cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                         const void *pointer) {
    enum cudaMemoryType type = cudaMemoryTypeUnregistered;
    cudaError_t error =
        FORWARD_FOR(attributes ? &type : NULL, OP_POINTER_INFO, .arguments = {WORD(pointer)});
    if (error != cudaSuccess || !attributes)
        return error;
    bool is_known = type != cudaMemoryTypeUnregistered;
    *attributes = (struct cudaPointerAttributes){
        .type = type,
        .device = is_known ? 0 : cudaInvalidDeviceId,
        .devicePointer = is_known ? (void *)pointer : NULL,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
    return cudaSuccess;
}

API cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    Message message = MESSAGE(OP_POINTER_INFO, .arguments = {WORD(pointer)});
    cudaError_t error = forward(&message);
    if (error != cudaSuccess)
        return error;
    if (!flags || message.results[0] != cudaMemoryTypeHost)
        return REFUSE(cudaErrorInvalidValue);
    *flags = (unsigned)message.results[1] | cudaHostAllocMapped;
    return cudaSuccess;
}

API cudaError_t cudaHostGetDevicePointer(void **on_device, void *pointer, unsigned flags) {
    enum cudaMemoryType type = cudaMemoryTypeUnregistered;
    cudaError_t error = FORWARD_FOR(&type, OP_POINTER_INFO, .arguments = {WORD(pointer)});
    if (error != cudaSuccess)
        return error;
    if (!on_device || flags || type != cudaMemoryTypeHost)
        return REFUSE(cudaErrorInvalidValue);
    *on_device = pointer;
    return cudaSuccess;
}

API cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    Message message = MESSAGE(OP_MEMORY_INFO);
    cudaError_t error = forward(&message);
    if (error == cudaSuccess && free_bytes)
        *free_bytes = message.results[0];
    if (error == cudaSuccess && total_bytes)
        *total_bytes = message.results[1];
    return error;
}

API cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    return FORWARD_FOR(pointer, OP_SYMBOL_INFO, .arguments = {WORD(symbol)});
}

API cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    Message message = MESSAGE(OP_SYMBOL_INFO, .arguments = {WORD(symbol)});
    cudaError_t error = forward_for(size, sizeof *size, &message);
    if (error == cudaSuccess)
        *size = message.results[1];
    return error;
}

// ---- Hints about managed memory, which never moves here ----

static cudaError_t hint(Destination destination, HintKind kind, const void *pointer, size_t size,
                        cudaError_t objection) {
    Message message = {OP_MANAGED_HINT, .arguments = {WORD(pointer), size, kind}};
    if (objection)
        message = (Message){OP_REFUSED, .arguments = {objection}};
    return forward_work(destination, &message);
}

static cudaError_t check_location(struct cudaMemLocation location) {
    if (location.type == cudaMemLocationTypeInvalid ||
        location.type > cudaMemLocationTypeHostNumaCurrent)
        return cudaErrorInvalidValue;
    bool is_other_gpu = location.type == cudaMemLocationTypeDevice && location.id != 0 &&
                        location.id != cudaCpuDeviceId;
    return is_other_gpu ? cudaErrorInvalidDevice : cudaSuccess;
}

static cudaError_t check_advice(enum cudaMemoryAdvise advice, struct cudaMemLocation location) {
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return cudaErrorInvalidValue;
    if (advice <= cudaMemAdviseUnsetReadMostly)
        location.id = 0;
    return check_location(location);
}

#if CUDART_VERSION >= 13000
#define PREFETCH_TO_LOCATION cudaMemPrefetchAsync
#define ADVISE_ON_LOCATION cudaMemAdvise
#else
#define PREFETCH_TO_LOCATION cudaMemPrefetchAsync_v2
#define ADVISE_ON_LOCATION cudaMemAdvise_v2
#define LOCATION_OF(device) ((struct cudaMemLocation){cudaMemLocationTypeDevice, (device)})

API cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device,
                                     cudaStream_t stream) {
    return hint(ON_STREAM(stream), HINT_PREFETCH, pointer, size,
                check_location(LOCATION_OF(device)));
}

API cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                              int device) {
    return hint(ON_STREAM(0), HINT_ADVISE, pointer, size,
                check_advice(advice, LOCATION_OF(device)));
}
#endif

API cudaError_t PREFETCH_TO_LOCATION(const void *pointer, size_t size,
                                     struct cudaMemLocation location, unsigned flags,
                                     cudaStream_t stream) {
    return hint(ON_STREAM(stream), HINT_PREFETCH, pointer, size,
                flags ? cudaErrorInvalidValue : check_location(location));
}

API cudaError_t ADVISE_ON_LOCATION(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                                   struct cudaMemLocation location) {
    return hint(ON_STREAM(0), HINT_ADVISE, pointer, size, check_advice(advice, location));
}

API cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                         unsigned flags) {
    bool names_stream = stream || DEFAULT_STREAM == cudaStreamPerThread;
    bool is_valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                    (flags == cudaMemAttachSingle && names_stream);
    return hint(ON_STREAM(stream), HINT_ATTACH, pointer, size,
                is_valid ? cudaSuccess : cudaErrorInvalidValue);
}

// ---- Memory pools: there is one, and it keeps nothing back ----

#define THE_POOL ((cudaMemPool_t)1)

API cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    if (!pool)
        return REFUSE(cudaErrorInvalidValue);
    *pool = THE_POOL;
    return FORWARD(OP_DEVICE_CALL, .arguments = {WORD(device)});
}

API cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    return cudaDeviceGetDefaultMemPool(pool, device);
}

API cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                        void *value) {
    (void)attribute;
    return pool == THE_POOL && value ? cudaSuccess : REFUSE(cudaErrorInvalidValue);
}

API cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes_to_keep) {
    (void)bytes_to_keep;
    return pool == THE_POOL ? cudaSuccess : REFUSE(cudaErrorInvalidValue);
}

API cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                        cudaStream_t stream) {
    return allocate(ON_STREAM(stream), pool == THE_POOL ? pointer : NULL, size, ALLOCATION_ASYNC,
                    0);
}
