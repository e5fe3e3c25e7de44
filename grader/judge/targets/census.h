// What targets need to know about a call's accesses, and the counters by line do not tell.
#pragma once

#include "base/map.h"
#include "device/sim.h"
#include "lab/problem.h"

typedef struct {
    const Argument *argument; // whose values are looked for, or NULL
    Map values;
    Map loads_by_line; // words of them that ordinary loads fetched from global memory

    bool counts_blocks;
    Map bytes_by_block; // by rank, over all launches
    uint64_t bytes, busiest_bytes, busiest_block;
} Census;

// Prepares for the problem's targets. Returns whether they need to see any access.
bool census_init(Census *census, const Problem *problem);
void census_observe(Census *census, const SimAccess *access);
void census_free(Census *census);

uint64_t census_loads_on_line(const Census *census, int line);
