// Gives kernels other inputs than the host has. Wherever an input's value lies on the device (any
// buffer or parameter, any layout, float or double, either sign) it is replaced for the length of
// each launch. A result that the GPU computes follows the change; one from the CPU does not.
// With FIND_INPUTS_BY_RUNS, the largest input is replaced wherever runs of it lie (runs.h).
#pragma once

#include "base/map.h"
#include "device/sim.h"
#include "judge/origin/runs.h"
#include "lab/problem.h"

// Between the bits of magnitudes.
typedef struct {
    Map bits;
    uint32_t least, most;
    Runs runs; // instead, if it has elements
} Substitution;

typedef struct {
    Substitution forward, backward;
    Problem *problem;  // as the kernels see it
    uint64_t replaced; // values found on the device, over all launches
    uint64_t searched_bytes;
} Swap;

bool swap_goes_by_runs(const Problem *problem);
// False, with nothing to free, if the inputs cannot be found again, or are the answer.
bool swap_init(Swap *swap, const Problem *problem);
void swap_free(Swap *swap);
// False once searching has become too costly.
bool swap_apply(Swap *swap, SimDevice *device, uint8_t *parameters, size_t parameter_bytes);
// Also turns back the copies that the kernel made, so that the host never sees a changed input.
void swap_undo(Swap *swap, SimDevice *device);

// Whether a few elements from the middle of the answer lie on the device, in their order.
bool swap_finds_answer(const Problem *problem, const SimDevice *device);
