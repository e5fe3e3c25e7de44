#include "host/gpu/recorder/recorder.h"

#include "host/client/harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

Nvidia nvidia;
static uint64_t first_timestamp;

uint64_t recorder_time(uint64_t timestamp) {
    return timestamp > first_timestamp ? timestamp - first_timestamp : 0;
}

uint64_t recorder_now(void) {
    uint64_t timestamp = 0;
    nvidia.cuptiGetTimestamp(&timestamp);
    return recorder_time(timestamp);
}

void recorder_settle(void) {
    GpuRecord record = {.kind = GPU_RECORD_SETTLED, .error = (int32_t)nvidia.cuCtxSynchronize()};
    nvidia.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cudalab_send_record(&record, sizeof record, false);
    // CUPTI reports no calls if the driver has failed to start, so the program would get the blame.
    if (record.error == CUDA_ERROR_NOT_INITIALIZED && nvidia.cuInit(0) != CUDA_SUCCESS)
        recorder_give_up("the driver did not start; see what nvidia-smi says");
}

void recorder_give_up(const char *problem) {
    GpuRecord record = {.kind = GPU_RECORD_NO_TRACE};
    snprintf(record.name, sizeof record.name, "%s", problem);
    cudalab_send_record(&record, sizeof record, false);
}

// Returns what is wrong, or NULL.
static const char *load_libraries(const char *cupti_path) {
    void *library = dlopen(cupti_path, RTLD_LAZY);
#define X(name)                                                                                    \
    if (!library || !(nvidia.name = (__typeof__(nvidia.name))dlsym(library, #name)))               \
        return "cannot load " #name;
    CUPTI_FUNCTIONS(X)
    library = dlopen("libcuda.so.1", RTLD_LAZY);
    DRIVER_FUNCTIONS(X)
#undef X
    return NULL;
}

static const char *start_cupti(void) {
    CUptiResult result = activity_start();
    if (result == CUPTI_SUCCESS)
        result = calls_start();
    if (result == CUPTI_SUCCESS)
        result = nvidia.cuptiGetTimestamp(&first_timestamp);
    const char *problem = result == CUPTI_SUCCESS ? NULL : "unknown error";
    if (problem)
        nvidia.cuptiGetResultString(result, &problem);
    return problem;
}

// Before the program's own constructors, which may already call CUDA.
__attribute__((constructor)) static void start(void) {
    unsetenv("LD_PRELOAD"); // what the program starts in turn is not ours to record
    const char *cupti_path = getenv(GPU_CUPTI_VARIABLE);
    if (!cupti_path || !cudalab_is_connected())
        return;
    const char *problem = load_libraries(cupti_path);
    if (!problem)
        problem = start_cupti();
    cold_start();
    if (problem)
        recorder_give_up(problem);
    else
        cudalab_around_entry_points(NULL, recorder_settle);
}
