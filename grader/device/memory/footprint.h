// Which bytes of a buffer a launch reads and writes, for checks across streams and with the host.
#pragma once

#include "device/execute/machine.h"

// Starts an empty footprint.
void footprint_start(Buffer *buffer);
void footprint_add(const Op *op, const Access *access, SimAccessKind kind);
// Moves the buffer's footprint, if it has one, to the outcome; with a NULL outcome drops it.
void footprint_finish(Buffer *buffer, const Program *program, SimOutcome *outcome);
void footprint_free(SimFootprint *footprint);
