// For timing: pushes what a copy or a memset has left in the L2 cache out of it, by writing twice
// the cache's size.
#include "host/gpu/recorder/recorder.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ODD_BYTES = 4 * 1237 }; // so that no memset of the program's is taken for ours

static bool is_wanted;
static atomic_int captures;
// Never freed: a kernel that starts right after a free runs slower, by up to a tenth.
static _Atomic CUdeviceptr filler;
static atomic_size_t filler_bytes;

void cold_start(void) {
    is_wanted = getenv(GPU_COLD_CACHE_VARIABLE) != NULL;
}

bool cold_is_filler(uint64_t bytes) {
    return filler_bytes && bytes == filler_bytes;
}

static bool allocate_filler(void) {
    CUdevice device;
    CUdeviceptr address;
    int cache_bytes = 0;
    nvidia.cuCtxGetDevice(&device);
    nvidia.cuDeviceGetAttribute(&cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device);
    filler_bytes = 2 * (size_t)cache_bytes + ODD_BYTES;
    if (nvidia.cuMemAlloc_v2(&address, filler_bytes) != CUDA_SUCCESS)
        return false;
    filler = address;
    return true;
}

static bool fill_cache(void) {
    return (filler || allocate_filler()) &&
           nvidia.cuMemsetD32_v2(filler, 0, filler_bytes / 4) == CUDA_SUCCESS &&
           nvidia.cuCtxSynchronize() == CUDA_SUCCESS;
}

static bool is_named(const GpuRecord *call, const char *prefix) {
    return strncmp(call->name, prefix, strlen(prefix)) == 0;
}

bool cold_after_call(const GpuRecord *call) {
    if (!is_wanted || call->error)
        return true;
    if (is_named(call, "cudaDeviceReset"))
        filler = 0;
    // Waiting for the GPU would spoil a graph that is being captured.
    captures += is_named(call, "cudaStreamBeginCapture") - is_named(call, "cudaStreamEndCapture");
    bool is_download = call->kind == GPU_RECORD_COPY && call->direction == GPU_DEVICE_TO_HOST;
    bool warms = is_named(call, "cudaMemcpy") || is_named(call, "cudaMemset");
    // A kernel's fault is the program's, and is reported elsewhere.
    if (!warms || is_download || captures || nvidia.cuCtxSynchronize() != CUDA_SUCCESS)
        return true;
    return fill_cache();
}
