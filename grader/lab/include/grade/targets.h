// Targets grade how the work is done, by the simulator's counters. check.h includes this.
#pragma once

#include <stdbool.h>

// Accesses are counted in words of 4 bytes, so a float4 is four.
typedef enum {
    MEASURE_SECTORS,         // for each 128 bytes of global memory; reads or writes, the worse
    MEASURE_BANK_PASSES,     // for each pass that is needed; reads or writes, the worse
    MEASURE_BUSIEST_BLOCK,   // its percentage of all accesses to global memory
    MEASURE_OCCUPANCY,       // percent, of the launch that moves the most data; at least the target
    MEASURE_FINISHED_ON_CPU, // the percentage of the result that no kernel stored
    // These are divided by `per`.
    MEASURE_LOADS,    // from global memory and textures, but for the values of `argument`
    MEASURE_LOADS_OF, // of the values of `argument` from global memory, by ordinary loads
    MEASURE_GLOBAL_ACCESSES,
    MEASURE_SHARED_ACCESSES,
    MEASURE_GLOBAL_ATOMICS,
    MEASURE_DIVERGENT_BRANCHES,
    MEASURE_TEXTURE_FETCHES, // at least the target
    MEASURE_DOWNLOADS,       // words copied to the host
} Measure;

typedef struct {
    const char *check; // in lab.json: the one that it earns
    Measure measure;
    double target;
    double per;           // how many units of work the call has
    const char *unit;     // "element"
    const char *argument; // the name of an input of floats, whose values no other input has
    // Threads past the largest array's elements count as work too, for a cost that each thread has:
    // a fixed grid is then judged as it would be on an array that fills it.
    bool counts_spare_threads;
    bool is_first_try; // a miss does not count yet, but sets CallOutcome.deserves_second_try
    const char *help;  // what to try
} Target;
