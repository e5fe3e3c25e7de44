// Finds bytes that a kernel writes through one of its parameters and uses through another, where
// one of the two is __restrict__. Only launches that give both the same buffer pay for it.
#pragma once

#include "device/execute/machine.h"

// The first is called once it is known which buffers the kernel may write.
void aliases_start_launch(Launch *launch);
void aliases_end_launch(Launch *launch);
// For an access to a buffer, in a launch that has `aliases`.
void aliases_check(Warp *warp, const Op *op, const Access *access, SimAccessKind kind);
