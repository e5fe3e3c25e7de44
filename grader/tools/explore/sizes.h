// The values that were asked for of a lab's parameters, and the calls that they make.
#pragma once

#include "lab/lab.h"

typedef LIST(Instance) Instances;
typedef LIST(int) SizeValues;

typedef struct {
    const Lab *lab;
    SizeValues values[LAB_MAX_PARAMETERS]; // none for a parameter that was left open
} GivenSizes;

void given_sizes_free(GivenSizes *given);
// Gives values to the launch shapes that were left open. Returns whether there were any.
bool given_sizes_add_shapes(GivenSizes *given);
bool given_sizes_are_empty(const GivenSizes *given);
// Every combination of the given values, with those of `base` for the other parameters.
Instances given_sizes_instances(const GivenSizes *given, Instance base);
// "--n 10 --blocks 1". The caller frees it.
char *instance_as_options(const Lab *lab, Instance instance);
