// What the hardware did. CUPTI delivers it late, in buffers. Its records grow at their ends from
// version to version, so the oldest layouts that we support read them all.
#include "host/gpu/recorder/recorder.h"

#include "host/client/harness.h"

#include <stdio.h>
#include <stdlib.h>

// CUPTI clears a buffer inside the call that first needs it, which makes that call look slow. So
// buffers are small, both ours and those that it keeps on the device.
enum { BUFFER_BYTES = 1 << 15, DEVICE_BUFFER_BYTES = 1 << 17 };
enum { BATCH = CUDALAB_MAX_RECORD_BYTES / sizeof(GpuRecord) };

static uint32_t default_stream;

static GpuRecord done(GpuRecordKind kind, uint32_t correlation, uint64_t start, uint64_t end,
                      uint32_t stream) {
    return (GpuRecord){.kind = kind,
                       .correlation = correlation,
                       .start = recorder_time(start),
                       .end = recorder_time(end),
                       .stream = stream == default_stream ? 0 : stream};
}

static GpuRecord from_kernel(const CUpti_ActivityKernel9 *kernel) {
    GpuRecord record = done(GPU_RECORD_KERNEL_DONE, kernel->correlationId, kernel->start,
                            kernel->end, kernel->streamId);
    record.grid = (Dim3){kernel->gridX, kernel->gridY, kernel->gridZ};
    record.block = (Dim3){kernel->blockX, kernel->blockY, kernel->blockZ};
    record.static_shared_bytes = kernel->staticSharedMemory;
    record.dynamic_shared_bytes = kernel->dynamicSharedMemory;
    record.registers = kernel->registersPerThread;
    snprintf(record.kernel, sizeof record.kernel, "%s", kernel->name ? kernel->name : "");
    return record;
}

static GpuDirection direction_of(uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return GPU_HOST_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return GPU_HOST_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return GPU_DEVICE_TO_HOST;
    default:
        return GPU_DEVICE_TO_DEVICE;
    }
}

static GpuRecord from_copy(const CUpti_ActivityMemcpy5 *copy) {
    GpuRecord record =
        done(GPU_RECORD_COPY_DONE, copy->correlationId, copy->start, copy->end, copy->streamId);
    record.direction = direction_of(copy->copyKind);
    record.bytes = copy->bytes;
    return record;
}

static GpuRecord from_set(const CUpti_ActivityMemset4 *set) {
    GpuRecord record =
        done(GPU_RECORD_COPY_DONE, set->correlationId, set->start, set->end, set->streamId);
    record.direction = GPU_SET;
    record.bytes = set->bytes;
    return record;
}

// Returns false for an activity that makes no record.
static bool translate(const CUpti_Activity *activity, GpuRecord *record) {
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        *record = from_kernel((const void *)activity);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *record = from_copy((const void *)activity);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *record = from_set((const void *)activity);
        return !cold_is_filler(record->bytes);
    case CUPTI_ACTIVITY_KIND_CONTEXT:
        default_stream = ((const CUpti_ActivityContext *)activity)->nullStreamId;
        return false;
    default:
        return false;
    }
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
    *buffer = calloc(1, BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
    (void)context, (void)stream, (void)size;
    GpuRecord batch[BATCH];
    size_t count = 0;
    CUpti_Activity *activity = NULL;
    for (bool more = true; more;) {
        more = nvidia.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS;
        if (more && translate(activity, &batch[count]))
            count++;
        if (count == BATCH || (count && !more)) {
            cudalab_send_record(batch, count * sizeof *batch, false);
            count = 0;
        }
    }
    free(buffer);
}

CUptiResult activity_start(void) {
    const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_MEMCPY,
                                        CUPTI_ACTIVITY_KIND_MEMSET,
                                        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
    size_t bytes = DEVICE_BUFFER_BYTES, size = sizeof bytes;
    nvidia.cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, &size, &bytes);
    CUptiResult result = nvidia.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && result == CUPTI_SUCCESS; i++)
        result = nvidia.cuptiActivityEnable(kinds[i]);
    return result;
}
