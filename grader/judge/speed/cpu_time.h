// How long one core of the CPU takes for a lab's call.
#pragma once

#include "host/build/paths.h"
#include "lab/lab.h"
#include "lab/problem.h"

#define CPU_LOOP_FILE "cpu_loop.c"

typedef void (*CpuLoop)(const Argument *arguments, void *result);

// `loop` becomes NULL if the lab has no such file. Explains a failure in `error`.
bool cpu_loop_load(const Toolchain *toolchain, const Lab *lab, CpuLoop *loop, Text *error);
// The seconds of the call's `compute`, or else of `loop`, or else of its reference. NAN if it has
// none, or if the loop disagrees with the reference.
double cpu_seconds(CpuLoop loop, const Problem *problem);
