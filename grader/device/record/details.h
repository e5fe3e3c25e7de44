// What listen.c adds to a record that keeps details.
#pragma once

#include "device/execute/machine.h"
#include "device/record/tape.h"

// Once the launch's lines and parameters are on the tape.
void details_start_launch(const Launch *launch);
void details_name_region(const Launch *launch, Region *region, SourcePlace used_at);
// For the step that has just been pushed, before its operation runs. `op` may be NULL.
void details_add_step(const Warp *warp, const Op *op);
// Of an access to global memory: the bits of RecordedArray.parameter_bits that it may go to.
uint64_t details_arrays_of(const Op *op, const OpSite *site);
// Of a product: those with a factor that a 0 does not cancel, an infinity or a NaN.
uint32_t details_lanes_not_finite(const Warp *warp, const Op *op);

// In detours.c, once the branch is on the tape. `taken` are those of the `group` that jump.
void detours_take(Warp *warp, const Op *branch, uint32_t group, uint32_t taken);
