// Puts the starter or the solution in place of a student's file, which is kept beside it.
#pragma once

#include "host/build/paths.h"
#include "lab/lab.h"

// Prints what it did. A failure ends the program.
void reset_file(const Toolchain *toolchain, const Lab *lab, const char *path, bool takes_solution);
// The hints begin again.
void reset_hints(const Lab *lab);
