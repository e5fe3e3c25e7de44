// What a launch asks of a card, from a sample of it: how often each part of the machine code runs,
// and what reaches each level of memory. What L2 already holds is not part of it.
#pragma once

#include "host/predict/code.h"
#include "host/predict/traffic.h"

typedef struct {
    const MachineCode *code;
    SampledOp *ops;
    double scale; // from their counts to the launch's
    Traffic traffic;
    double *runs;      // of each stretch of the code, by all warps
    double *path_runs; // by the busiest warp of an average block

    double blocks, warps_per_block;
    Occupancy occupancy;
    double l1_bytes;      // what shared memory leaves of it
    double busiest_share; // of the work, that falls to one multiprocessor
    double longest_block; // over the average one
} LaunchLoad;

// Takes the sample's operations. `code` must outlive the result.
LaunchLoad load_new(const Card *card, const MachineCode *code, const SimLaunch *launch,
                    Sample *sample);
void load_free(LaunchLoad *load);
