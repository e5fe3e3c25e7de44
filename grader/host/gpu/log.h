// Turns the recorder's records, which are untrusted, into a trace and findings. Internal.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "host/gpu/record.h"
#include "host/runtime/session.h"

// Set the first group and leave the rest zero.
typedef struct {
    const SimLimits *device;
    bool is_lab;
    uint64_t memory_limit; // 0 for none
    // These two get `context`. The name may be NULL.
    void *context;
    SourcePlace (*place)(void *context, CallSite site);
    const char *(*allocation_name)(void *context, CallSite site);

    Arena strings;
    Map known_strings;
    int captures;    // streams being captured, whose work does not run when it is asked for
    bool has_failed; // the context is lost, so every later call fails for the same reason
    uint64_t live_bytes;
    Map streams; // CUPTI's number to ours

    // Of the current result. Each map gives an index plus 1.
    Map calls, launches, copies; // by correlation; the last two only until they are done
    Map allocations;             // by address, until freed
    size_t settled_launches;     // so many are known to have ended without a fault
} GpuLog;

// Returns false if the bytes are malformed.
bool gpu_log_add(GpuLog *log, SessionResult *result, CallSite site, const void *bytes, size_t size);
// Completes this result, and gets ready for the next.
void gpu_log_finish(GpuLog *log, SessionResult *result, bool report_leaks);
void gpu_log_free(GpuLog *log);

// A copy that lives as long as the log.
const char *gpu_log_string(GpuLog *log, const char *string);

// diagnose.c. What a record's error means; the trace already has the record.
void gpu_diagnose(GpuLog *log, SessionResult *result, CallSite site, const GpuRecord *record);
void gpu_diagnose_memory_limit(GpuLog *log, SessionResult *result, CallSite site, uint64_t bytes);
void gpu_diagnose_leaks(GpuLog *log, SessionResult *result);
