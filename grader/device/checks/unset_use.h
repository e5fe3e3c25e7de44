// Whether a kernel computes with unset bytes or only moves them, as it may a record's unused part.
// Causes are those of unset.h.
#pragma once

#include "device/execute/machine.h"

// `op` takes an input that is unset for this cause.
void unset_note_input(const Warp *warp, const Op *op, uint32_t cause);
// For a value that `op` stores to a buffer.
SimUnsetUse unset_use_of(const Warp *warp, const Op *op, uint32_t cause);
