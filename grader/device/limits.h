// The fixed properties of the simulated devices.
#pragma once

#include "base/dim3.h"

#include <stddef.h>

typedef struct {
    const char *id;   // "sm80": how labs and the command line name it
    const char *name; // cudaDeviceProp's name
    int major, minor;
    int multiprocessors;
    uint64_t memory_bytes;

    uint32_t max_threads_per_block;
    Dim3 max_block, max_grid;
    uint32_t shared_bytes_per_block;        // without opting in
    uint32_t shared_bytes_per_block_opt_in; // with cudaFuncSetAttribute
    uint32_t reserved_shared_bytes_per_block;
    uint32_t constant_bytes;
    uint32_t registers_per_block;

    uint32_t threads_per_multiprocessor, blocks_per_multiprocessor;
    uint32_t registers_per_multiprocessor, shared_bytes_per_multiprocessor;
} SimLimits;

// The first is the default: compute capability 8.0, 108 multiprocessors.
extern const SimLimits sim_limits[];
extern const size_t sim_limits_count;

// NULL for an unknown id.
const SimLimits *sim_limits_find(const char *id);
