// Runs a lab at any size or launch shape: `cudalab explore`.
#pragma once

#include "tools/explore/sizes.h"
#include "tools/workbench.h"

typedef enum {
    SWEEP_NOTHING,
    SWEEP_SHAPES, // those of given_sizes_add_shapes, at a small size
    SWEEP_SIZES,  // those that were left open
} SweepKind;

// With the workbench's one submission. Prints what it found and returns the exit status.
int explore(Workbench *bench, const GivenSizes *given, SweepKind sweep);
