// Records in the order that a real driver gives them. A call site is its line here.
#include "host/gpu/log.h"

#include "base/random.h"

#include <criterion/criterion.h>
#include <driver_types.h>
#include <stdio.h>
#include <string.h>

static GpuLog gpu_log;
static SessionResult result;

static SourcePlace place(void *context, CallSite site) {
    (void)context;
    return (SourcePlace){site ? "a.cu" : NULL, (int)site, 0};
}

static const char *allocation_name(void *context, CallSite site) {
    (void)context, (void)site;
    return "d_a";
}

static void set_up(void) {
    gpu_log = (GpuLog){
        .device = sim_limits, .is_lab = true, .place = place, .allocation_name = allocation_name};
}

TestSuite(log, .init = set_up);

static void add(CallSite line, GpuRecord record) {
    record.correlation = record.correlation ? record.correlation : line;
    if (!gpu_log_add(&gpu_log, &result, line, &record, sizeof record))
        cr_assert_fail("the record was refused");
}

static void call(CallSite line, const char *name, int error) {
    GpuRecord record = {.kind = GPU_RECORD_CALL, .error = error};
    snprintf(record.name, sizeof record.name, "%s", name);
    add(line, record);
}

static GpuRecord launch(uint32_t blocks, uint32_t threads, int error) {
    return (GpuRecord){.kind = GPU_RECORD_LAUNCH,
                       .error = error,
                       .grid = {blocks, 1, 1},
                       .block = {threads, 1, 1},
                       .kernel = "_Z3addPf"};
}

static GpuRecord kernel_done(uint32_t correlation, uint64_t start) {
    GpuRecord record = launch(2, 64, 0);
    record.kind = GPU_RECORD_KERNEL_DONE;
    record.correlation = correlation;
    record.start = start;
    record.end = start + 500;
    record.registers = 16;
    return record;
}

static GpuRecord allocate(uint64_t address, uint64_t bytes, int error) {
    return (GpuRecord){.kind = GPU_RECORD_ALLOCATE,
                       .name = "cudaMalloc",
                       .address = address,
                       .bytes = bytes,
                       .error = error};
}

static void expect_only(FindingId id, int line, const char *message) {
    cr_assert_eq(result.findings.count, 1);
    const Finding *finding = result.findings.items;
    cr_expect(finding->id == id && finding->place.line == line && !result.failure);
    cr_expect(strstr(finding->message, message), "%s", finding->message);
    findings_free(&result.findings);
}

Test(log, joins_the_hardwares_times_to_the_calls) {
    add(1, launch(2, 64, 0));
    add(2, (GpuRecord){.kind = GPU_RECORD_COPY, .name = "cudaMemcpy", .address = 7, .bytes = 4});
    add(0, (GpuRecord){.kind = GPU_RECORD_COPY_DONE,
                       .correlation = 2,
                       .direction = GPU_DEVICE_TO_HOST,
                       .bytes = 4,
                       .stream = 13});
    add(0, kernel_done(1, 1000));
    gpu_log_finish(&gpu_log, &result, true);
    const Trace *trace = &result.trace;
    cr_assert(trace->launches.count == 1 && trace->copies.count == 1 && !result.findings.count);
    cr_expect_str_eq(trace->launches.items->kernel.name, "add");
    cr_expect_float_eq(trace->launches.items->time.end, 1.5e-6, 1e-12);
    cr_expect_eq(trace->launches.items->occupancy.blocks, 32);
    const TraceCopy *copy = trace->copies.items;
    cr_expect(copy->call == 1 && copy->to == 7 && copy->stream == 1 &&
              copy->direction == COPY_DEVICE_TO_HOST);
    cr_expect(trace->counts[CALL_LAUNCH] == 1 && trace->counts[CALL_COPY] == 1);
}

Test(log, counts_a_captured_launch_when_its_graph_runs) {
    call(1, "cudaStreamBeginCapture", 0);
    add(2, launch(2, 64, 0));
    call(3, "cudaStreamEndCapture", 0);
    call(4, "cudaGraphLaunch", 0);
    add(5, launch(2, 64, 0));
    add(0, kernel_done(4, 1000));
    add(0, kernel_done(5, 2000));
    gpu_log_finish(&gpu_log, &result, true);
    cr_assert_eq(result.trace.launches.count, 2);
    cr_expect(result.trace.launches.items[0].site == 4 && result.trace.launches.items[1].site == 5);
}

Test(log, explains_a_refused_launch) {
    add(1, launch(1, 2000, cudaErrorInvalidValue));
    call(2, "cudaGetLastError", cudaErrorInvalidValue);
    expect_only(FINDING_INVALID_LAUNCH, 1, "blockDim.x is 2000");
    cr_expect(result.trace.launches.items->was_refused);
    add(3, launch(0, 32, cudaErrorInvalidConfiguration));
    expect_only(FINDING_INVALID_LAUNCH, 3, "gridDim.x is 0");
    GpuRecord square = launch(1, 64, cudaErrorInvalidValue);
    square.block.y = 64;
    add(4, square);
    expect_only(FINDING_INVALID_LAUNCH, 4, "4096 threads");
    add(5, launch(1, 128, cudaErrorInvalidValue));
    expect_only(FINDING_INVALID_LAUNCH, 5, "__launch_bounds__");
}

Test(log, blames_a_fault_once_and_on_the_launch) {
    add(1, allocate(256, 4, 0));
    add(2, launch(1, 1, 0));
    call(3, "cudaDeviceSynchronize", 0);
    add(4, launch(1, 1, 0));
    call(5, "cudaMemcpy", cudaErrorIllegalAddress);
    add(6, (GpuRecord){.kind = GPU_RECORD_FREE, .address = 256, .error = cudaErrorIllegalAddress});
    add(0, (GpuRecord){.kind = GPU_RECORD_SETTLED, .error = cudaErrorIllegalAddress});
    gpu_log_finish(&gpu_log, &result, true);
    cr_expect_eq(result.findings.items->other_place.line, 5);
    expect_only(FINDING_OUT_OF_BOUNDS, 4, "On the GPU, add accessed");
}

Test(log, reports_only_device_memory_that_is_left) {
    add(1, allocate(256, 4, 0));
    call(2, "cudaDeviceReset", 0);
    add(3, allocate(256, 8, 0));
    add(4, allocate(512, 8, 0));
    add(5, (GpuRecord){.kind = GPU_RECORD_FREE, .address = 512});
    add(6, (GpuRecord){.kind = GPU_RECORD_ALLOCATE, .address = 768, .memory = GPU_MEMORY_PINNED});
    gpu_log_finish(&gpu_log, &result, true);
    expect_only(FINDING_LEAK, 3, "d_a (8 bytes)");
}

Test(log, never_blames_the_program_for_the_machine) {
    const int errors[] = {cudaErrorMemoryAllocation, cudaErrorDevicesUnavailable,
                          cudaErrorInsufficientDriver, cudaErrorECCUncorrectable};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        set_up();
        result = (SessionResult){0};
        add(1, allocate(0, 1 << 20, errors[i]));
        call(2, "cudaMemcpy", cudaErrorInvalidValue);
        cr_expect(result.failure && !result.findings.count);
    }
}

Test(log, blames_the_program_for_an_absurd_allocation) {
    add(1, allocate(0, UINT64_MAX - 3, cudaErrorMemoryAllocation));
    call(2, "cudaGetLastError", cudaErrorMemoryAllocation);
    expect_only(FINDING_MEMORY_LIMIT, 1, "18446744073709551612 bytes");
    gpu_log.memory_limit = 3 << 20;
    add(3, allocate(256, 2 << 20, 0));
    add(4, allocate(512, 2 << 20, 0));
    expect_only(FINDING_MEMORY_LIMIT, 4, "3 MiB");
}

Test(log, lets_harmless_errors_pass) {
    call(1, "cudaStreamQuery", cudaErrorNotReady);
    call(2, "cudaMemPrefetchAsync", cudaErrorInvalidDevice);
    add(0, (GpuRecord){.kind = GPU_RECORD_SETTLED, .error = cudaErrorInitializationError});
    cr_expect(!result.failure && !result.findings.count);
}

Test(log, survives_whatever_a_program_sends) {
    GpuRecord record = {.kind = GPU_RECORD_KIND_COUNT};
    cr_expect_not(gpu_log_add(&gpu_log, &result, 0, &record, sizeof record));
    cr_expect_not(gpu_log_add(&gpu_log, &result, 0, &record, 5));
    uint64_t random = 1;
    for (int i = 0; i < 2 * TRACE_MAX_CALLS; i++) {
        for (size_t byte = 0; byte < sizeof record; byte += 7)
            ((char *)&record)[byte] = (char)random_next(&random);
        record.kind %= GPU_RECORD_KIND_COUNT;
        record.memory = record.direction = 1;
        record.correlation %= 64;
        record.error = i % 50 == 0;
        add(i % 8, record);
    }
    cr_expect(result.trace.is_truncated && result.trace.calls.count == TRACE_MAX_CALLS);
    LIST_FOR_EACH (call, &result.trace.calls)
        if (strchr(call->name, '\033'))
            cr_assert_fail("an escape character got through");
}
