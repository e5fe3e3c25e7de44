// What the recorder, inside the program, tells the back end: arrays of GpuRecord. Both are built
// together and nothing is stored, so the layout is free to change.
#pragma once

#include "base/dim3.h"

// The path of libcupti, in the program's environment.
#define GPU_CUPTI_VARIABLE "CUDALAB_CUPTI_LIBRARY"
// Put this in SessionConfig.environment, and each copy or memset but a download is followed by
// emptying the L2 cache, off the record.
#define GPU_COLD_CACHE_VARIABLE "CUDALAB_COLD_CACHE"

typedef enum {
    // A call of the runtime has returned.
    GPU_RECORD_CALL,
    GPU_RECORD_ALLOCATE,
    GPU_RECORD_FREE,
    GPU_RECORD_COPY,
    GPU_RECORD_LAUNCH,
    // The hardware has done what the call with the same `correlation` asked for.
    GPU_RECORD_COPY_DONE,
    GPU_RECORD_KERNEL_DONE,
    // The recorder has waited for all work, with the outcome `error`.
    GPU_RECORD_SETTLED,
    // The recorder cannot work, for the reason in `name`.
    GPU_RECORD_NO_TRACE,
    GPU_RECORD_KIND_COUNT,
} GpuRecordKind;

typedef enum { GPU_MEMORY_DEVICE, GPU_MEMORY_MANAGED, GPU_MEMORY_PINNED } GpuMemory;

typedef enum {
    GPU_HOST_TO_HOST, // the first four are cudaMemcpyKind's
    GPU_HOST_TO_DEVICE,
    GPU_DEVICE_TO_HOST,
    GPU_DEVICE_TO_DEVICE,
    GPU_SET,
} GpuDirection;

typedef struct {
    uint32_t kind;
    uint32_t correlation;
    int32_t error;       // a cudaError_t
    uint32_t memory;     // allocations
    uint32_t direction;  // copies
    uint32_t stream;     // 0 for the default stream, else CUPTI's number for it
    uint64_t start, end; // nanoseconds since the program started
    uint64_t address;    // allocated, freed or copied to
    uint64_t source;
    uint64_t bytes;

    Dim3 grid, block;
    uint32_t static_shared_bytes, dynamic_shared_bytes;
    uint32_t registers;

    char name[64];    // of the call
    char kernel[384]; // mangled, and perhaps cut short
} GpuRecord;
