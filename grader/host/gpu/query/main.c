// Asks the driver about the first card and writes a GpuFacts to standard output. It is a program of
// its own because the driver starts threads, does not survive a fork, and can hang.
#include "host/gpu/facts.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define DRIVER(function) ((__typeof__(&(function)))find(#function))

static void *driver;
static GpuFacts facts;

static _Noreturn void finish(int error, const char *text) {
    facts.error = error;
    snprintf(facts.error_text, sizeof facts.error_text, "%s", text ? text : "unknown error");
    _exit(write(STDOUT_FILENO, &facts, sizeof facts) != sizeof facts);
}

static void *find(const char *name) {
    void *function = dlsym(driver, name);
    if (!function)
        finish(CUDA_ERROR_NOT_FOUND, dlerror());
    return function;
}

static void check(CUresult result) {
    const char *text = NULL;
    if (result != CUDA_SUCCESS) {
        DRIVER(cuGetErrorString)(result, &text);
        finish((int)result, text);
    }
}

// 0 where the driver is too old to know it.
static int attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    DRIVER(cuDeviceGetAttribute)(&value, which, device);
    return value;
}

static SimLimits read_limits(CUdevice device) {
    size_t memory = 0;
    check(DRIVER(cuDeviceTotalMem_v2)(&memory, device));
#define GET(name) attribute(device, CU_DEVICE_ATTRIBUTE_##name)
    return (SimLimits){
        .major = GET(COMPUTE_CAPABILITY_MAJOR),
        .minor = GET(COMPUTE_CAPABILITY_MINOR),
        .multiprocessors = GET(MULTIPROCESSOR_COUNT),
        .memory_bytes = memory,
        .max_threads_per_block = GET(MAX_THREADS_PER_BLOCK),
        .max_block = {GET(MAX_BLOCK_DIM_X), GET(MAX_BLOCK_DIM_Y), GET(MAX_BLOCK_DIM_Z)},
        .max_grid = {GET(MAX_GRID_DIM_X), GET(MAX_GRID_DIM_Y), GET(MAX_GRID_DIM_Z)},
        .shared_bytes_per_block = GET(MAX_SHARED_MEMORY_PER_BLOCK),
        .shared_bytes_per_block_opt_in = GET(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .reserved_shared_bytes_per_block = GET(RESERVED_SHARED_MEMORY_PER_BLOCK),
        .constant_bytes = GET(TOTAL_CONSTANT_MEMORY),
        .registers_per_block = GET(MAX_REGISTERS_PER_BLOCK),
        .threads_per_multiprocessor = GET(MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks_per_multiprocessor = GET(MAX_BLOCKS_PER_MULTIPROCESSOR),
        .registers_per_multiprocessor = GET(MAX_REGISTERS_PER_MULTIPROCESSOR),
        .shared_bytes_per_multiprocessor = GET(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
    };
#undef GET
}

int main(void) {
    driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver)
        finish(GPU_NO_DRIVER_LIBRARY, dlerror());
    DRIVER(cuDriverGetVersion)(&facts.driver_version);
    check(DRIVER(cuInit)(0));
    check(DRIVER(cuDeviceGetCount)(&facts.device_count));
    CUdevice device;
    check(DRIVER(cuDeviceGet)(&device, 0));
    check(DRIVER(cuDeviceGetName)(facts.name, sizeof facts.name, device));
    facts.limits = read_limits(device);
    finish(CUDA_SUCCESS, "");
}
