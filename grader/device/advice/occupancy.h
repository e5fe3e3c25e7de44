// How many blocks of a kernel fit on a multiprocessor, by the toolkit's own calculator.
#pragma once

#include "device/limits.h"

#include <stdbool.h>

typedef struct {
    int registers; // for each thread; 0 if unknown
    uint32_t threads_per_block;
    uint32_t static_shared_bytes, dynamic_shared_bytes;
    // The kernel's cudaFuncAttributeMaxDynamicSharedMemorySize, if the program has set it.
    uint32_t max_dynamic_shared_bytes;
} OccupancyQuery;

typedef enum {
    OCCUPANCY_LIMITED_BY_THREADS,
    OCCUPANCY_LIMITED_BY_BLOCKS,
    OCCUPANCY_LIMITED_BY_REGISTERS,
    OCCUPANCY_LIMITED_BY_SHARED_MEMORY,
} OccupancyLimit;

typedef struct {
    int blocks; // resident on one multiprocessor; 0 if such a block cannot be launched
    int warps, max_warps;
    OccupancyLimit limit;
} Occupancy;

Occupancy occupancy_of(const SimLimits *device, const OccupancyQuery *query);

static inline double occupancy_share(Occupancy occupancy) {
    return (double)occupancy.warps / occupancy.max_warps;
}
