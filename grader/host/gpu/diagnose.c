// Findings from CUDA's own error codes. A GPU says much less than the simulator: never which
// thread, and of a kernel's fault not even which launch.
#include "host/gpu/log.h"

#include "host/client/error_table.h"

#include <inttypes.h>

static const char simulator_help[] =
    "A GPU cannot say which line or thread. The simulator can, at a size that it has time for; if "
    "only large sizes fail, look for an index that overflows an int.";

// Errors that are a kernel's, whichever call reports them. The driver has the same numbers.
static const struct {
    cudaError_t error;
    FindingId id;
    SimStatus status;
    const char *what;
} faults[] = {
    {cudaErrorIllegalAddress, FINDING_OUT_OF_BOUNDS, SIM_ILLEGAL_ADDRESS,
     "accessed memory that it does not own"},
    {cudaErrorMisalignedAddress, FINDING_MISALIGNED, SIM_MISALIGNED_ADDRESS,
     "accessed a misaligned address"},
    {cudaErrorInvalidAddressSpace, FINDING_OUT_OF_BOUNDS, SIM_ILLEGAL_ADDRESS,
     "accessed the wrong kind of memory for an operation"},
    {cudaErrorAssert, FINDING_CRASH, SIM_ASSERT_FAILED, "failed an assert"},
    {cudaErrorHardwareStackError, FINDING_CRASH, SIM_TRAPPED, "overran its stack"},
    {cudaErrorIllegalInstruction, FINDING_CRASH, SIM_TRAPPED, "ran an illegal instruction"},
    {cudaErrorInvalidPc, FINDING_CRASH, SIM_TRAPPED, "jumped to an invalid address"},
    {cudaErrorLaunchFailure, FINDING_CRASH, SIM_TRAPPED, "crashed or trapped"},
    {cudaErrorLaunchTimeout, FINDING_TIMEOUT, SIM_TIMED_OUT,
     "ran for longer than the display's watchdog allows"},
};

// Errors that no program can cause.
static const struct {
    cudaError_t error;
    const char *what;
} machine_errors[] = {
    {cudaErrorInitializationError, "the driver did not start"},
    {cudaErrorStubLibrary, "the driver's library is only a stub"},
    {cudaErrorInsufficientDriver, "the driver is older than the toolkit"},
    {cudaErrorCallRequiresNewerDriver, "the call needs a newer driver"},
    {cudaErrorDevicesUnavailable, "the GPU is reserved by another process"},
    {cudaErrorNoDevice, "the driver sees no GPU"},
    {cudaErrorNoKernelImageForDevice, "the toolkit cannot build for this GPU"},
    {cudaErrorECCUncorrectable, "the GPU's memory is faulty"},
    {cudaErrorUnsupportedPtxVersion, "the driver is older than the toolkit"},
    {cudaErrorOperatingSystem, "a system call of the driver's failed"},
    {cudaErrorSystemNotReady, "the driver's services are not running"},
    {cudaErrorSystemDriverMismatch, "the driver's library and kernel module do not match"},
    {cudaErrorCompatNotSupportedOnDevice, "the driver is older than the toolkit"},
};

// Takes `message` over.
static Finding *report(GpuLog *log, SessionResult *result, CallSite site, Finding finding,
                       char *message) {
    finding.place = log->place(log->context, site);
    finding.message = message;
    Finding *stored = findings_add(&result->findings, &finding);
    free(message);
    return stored;
}

// Takes `cause` over.
static void blame_machine(GpuLog *log, SessionResult *result, char *cause) {
    if (!result->failure)
        result->failure = gpu_log_string(log, cause);
    log->has_failed = true;
    free(cause);
}

static void report_fault(GpuLog *log, SessionResult *result, CallSite site, size_t fault) {
    TraceLaunch *last = NULL;
    size_t suspects = 0;
    for (size_t i = log->settled_launches; i < result->trace.launches.count; i++) {
        if (!result->trace.launches.items[i].was_refused) {
            last = &result->trace.launches.items[i];
            suspects++;
        }
    }
    Text message = {0};
    text_printf(&message, "On the GPU, %s", last ? last->kernel.name : "a kernel");
    if (suspects > 1)
        text_append(&message, ", or a kernel launched since the last synchronisation,");
    text_printf(&message, " %s (%s).", faults[fault].what, error_text(faults[fault].error).name);
    Finding finding = {.id = faults[fault].id, .help = simulator_help};
    if (last) {
        last->status = faults[fault].status;
        finding.kernel = last->kernel.name;
        finding.other_place = log->place(log->context, site);
        finding.other_label = finding.other_place.line ? "the error came back here" : NULL;
    }
    report(log, result, last ? last->site : site, finding, text_take(&message));
    log->has_failed = true;
}

static bool explain_extent(Text *text, const char *what, Dim3 extent, Dim3 most) {
    const uint32_t sizes[] = {extent.x, extent.y, extent.z}, limits[] = {most.x, most.y, most.z};
    for (int axis = 0; axis < 3; axis++) {
        if (sizes[axis] == 0 || sizes[axis] > limits[axis]) {
            text_printf(text, "%s.%c is %u, and must be from 1 to %u.", what, "xyz"[axis],
                        sizes[axis], limits[axis]);
            return true;
        }
    }
    return false;
}

static void explain_refusal(Text *text, const SimLimits *device, const GpuRecord *launch) {
    uint64_t threads = dim3_volume(launch->block);
    if (explain_extent(text, "gridDim", launch->grid, device->max_grid) ||
        explain_extent(text, "blockDim", launch->block, device->max_block))
        return;
    if (threads > device->max_threads_per_block)
        text_printf(text, "a block has %" PRIu64 " threads, and the limit is %u.", threads,
                    device->max_threads_per_block);
    else if (launch->dynamic_shared_bytes > device->shared_bytes_per_block)
        text_printf(text,
                    "it asks for %u bytes of shared memory; without opting in, a block gets %u.",
                    launch->dynamic_shared_bytes, device->shared_bytes_per_block);
    else
        text_printf(text,
                    "a block of %" PRIu64 " threads is past the kernel's __launch_bounds__, or "
                    "needs more registers or shared memory than there is (%s).",
                    threads, error_text(launch->error).name);
}

static void report_refusal(GpuLog *log, SessionResult *result, CallSite site,
                           const GpuRecord *record) {
    const Trace *trace = &result->trace;
    const char *kernel =
        trace->is_truncated ? "a kernel" : LIST_LAST(&trace->launches)->kernel.name;
    Text message = {0};
    text_printf(&message, "The %s refused to launch %s: ", log->device->name, kernel);
    explain_refusal(&message, log->device, record);
    report(log, result, site,
           (Finding){.id = FINDING_INVALID_LAUNCH,
                     .kernel = kernel,
                     .help = "The kernel never ran. cudaGetLastError() right after a launch tells "
                             "a program so."},
           text_take(&message));
}

void gpu_diagnose_memory_limit(GpuLog *log, SessionResult *result, CallSite site, uint64_t bytes) {
    uint64_t limit = log->memory_limit ? log->memory_limit : log->device->memory_bytes;
    report(log, result, site,
           (Finding){.id = FINDING_MEMORY_LIMIT,
                     .help = "Check the size: a negative or overflowed int becomes a huge size_t."},
           xformat("This allocation of %" PRIu64 " bytes goes past the %" PRIu64
                   " MiB that a program may have on the GPU.",
                   bytes, limit >> 20));
}

// A card can be small, or shared with a desktop or another job. Only the absurd is the program's.
static void report_out_of_memory(GpuLog *log, SessionResult *result, CallSite site,
                                 const GpuRecord *record) {
    const uint64_t absurd = log->memory_limit ? log->memory_limit : (uint64_t)1 << 40;
    if (record->kind == GPU_RECORD_ALLOCATE && record->bytes > absurd)
        gpu_diagnose_memory_limit(log, result, site, record->bytes);
    else
        blame_machine(log, result,
                      xformat("the %s has too little free memory for %s; see what nvidia-smi says",
                              log->device->name, record->name));
}

static void report_bad_call(GpuLog *log, SessionResult *result, CallSite site,
                            const GpuRecord *record) {
    if (record->kind == GPU_RECORD_FREE)
        report(
            log, result, site,
            (Finding){.id = FINDING_BAD_FREE,
                      .help = "Free each buffer once, with the pointer that its allocation gave."},
            xformat("On the GPU, %s refused this pointer (%s).", record->name,
                    error_text(record->error).name));
    else if (starts_with(record->name, "cudaMemcpy") || starts_with(record->name, "cudaMemset"))
        report(log, result, site,
               (Finding){.id = FINDING_BAD_COPY,
                         .help = "Check the direction, the order of the pointers, and that the "
                                 "size in bytes fits both buffers."},
               xformat("On the GPU, %s refused its arguments (%s).", record->name,
                       error_text(record->error).name));
}

void gpu_diagnose(GpuLog *log, SessionResult *result, CallSite site, const GpuRecord *record) {
    if (record->kind == GPU_RECORD_NO_TRACE)
        blame_machine(log, result, xformat("the GPU's work cannot be recorded: %s", record->name));
    if (!record->error || log->has_failed)
        return;
    cudaError_t error = (cudaError_t)record->error;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (error == faults[i].error)
            report_fault(log, result, site, i);
    // Settling also fails, harmlessly, where the program has never used CUDA or has reset it.
    if (log->has_failed || record->kind == GPU_RECORD_SETTLED)
        return;
    for (size_t i = 0; i < COUNT_OF(machine_errors); i++)
        if (error == machine_errors[i].error)
            blame_machine(log, result,
                          xformat("%s failed because %s (CUDA error %d)", record->name,
                                  machine_errors[i].what, error));
    if (log->has_failed)
        return;
    if (error == cudaErrorMemoryAllocation) {
        if (log->is_lab && !ends_with(record->name, "LastError"))
            report_out_of_memory(log, result, site, record);
    } else if (record->kind == GPU_RECORD_LAUNCH) {
        report_refusal(log, result, site, record);
    } else {
        report_bad_call(log, result, site, record);
    }
}

void gpu_diagnose_leaks(GpuLog *log, SessionResult *result) {
    enum { MOST_REPORTED = 20 }; // finding a name is slow
    int reported = 0;
    LIST_FOR_EACH (allocation, &result->trace.allocations) {
        if (allocation->is_freed || allocation->kind == SIM_MEMORY_PINNED ||
            reported++ >= MOST_REPORTED)
            continue;
        const char *name = log->allocation_name(log->context, allocation->site);
        report(log, result, allocation->site,
               (Finding){.id = FINDING_LEAK,
                         .severity = log->is_lab ? SEVERITY_ERROR : SEVERITY_ADVICE,
                         .buffer = name,
                         .help = "Call cudaFree on it, on every path out of the function."},
               xformat("On the GPU, %s (%" PRIu64 " bytes) was never freed.",
                       name ? name : "this buffer", allocation->size));
    }
}
