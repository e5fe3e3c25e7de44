// The variables of a program's host code, by their addresses.
#pragma once

#include "host/debuginfo/symbols.h"

// Zeroed for "none that is known".
typedef struct {
    const char *name;
    uint64_t start, size;
    SourcePlace place;
} HostVariable;

HostVariable host_static_at(Symbols *symbols, uint64_t load_bias, uint64_t address);
// Among those in scope in a frame: one of a backtrace's, and where it ends on the stack.
HostVariable host_local_at(Symbols *symbols, uint64_t return_address, uint64_t frame_top,
                           uint64_t address);
// The function that owns that frame, into which others may be inlined; or NULL.
const char *host_function_at(Symbols *symbols, uint64_t return_address);
