// nvcc for other people's build systems: the same command line, but programs for the simulator.
#pragma once

#include "host/build/paths.h"

// Does what nvcc would with `arguments`, which end with NULL, and returns its exit status. The
// compiler's messages go to standard error. If it cannot be run, returns -1 and says why in
// `error`.
int stand_in_for_nvcc(const Toolchain *toolchain, const char *const *arguments, Text *error);
