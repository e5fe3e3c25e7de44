// Ordinary host memory in copies: how large its array is, and whether a graph has outlived it.
#pragma once

#include "host/runtime/request.h"

// As in RequestHeader.
typedef struct {
    uint32_t number, frame_count;
    bool has_other_threads;
    uint64_t load_bias, bottom;
    uint64_t frames[MAX_FRAMES], tops[MAX_FRAMES];
} HostThread;

// On the stack of the thread whose call is being served.
StackSpot host_memory_stack_spot(Session *session, uint64_t address);
cudaError_t serve_host_free(Request *request);
