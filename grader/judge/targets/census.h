// How each launch's accesses are spread over its blocks and threads, which the counters by line do
// not tell.
#pragma once

#include "base/map.h"
#include "device/sim.h"

typedef struct {
    uint64_t bytes, busiest_bytes, busiest_block; // in global memory
    uint64_t blocks, threads;                     // that make any access
} LaunchCensus;

// A zeroed one is empty.
typedef struct {
    LIST(LaunchCensus) launches;
    bool counts_threads;
    Map bytes_by_block, lanes_by_warp; // of the last launch
} Census;

// What one warp does in memory.
typedef struct {
    size_t launch; // it never falls
    uint64_t block;
    uint32_t first_thread, lanes;
    uint64_t global_bytes;
} CensusEntry;

void census_add(Census *census, CensusEntry entry);
void census_observe(Census *census, size_t launch, const SimAccess *access);
LaunchCensus census_of(const Census *census, size_t launch);
void census_free(Census *census);
