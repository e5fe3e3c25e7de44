// What `cudalab run` prints, writes and exits with. Both functions return the exit status.
#pragma once

#include "host/build/build.h"
#include "tools/run/run.h"

// The compiler's warnings; or why there is no program, with the report.
int run_show_build(const RunRequest *request, const Build *build);
// Adds advice to the result's findings, prints them and writes the report. `interruption` is the
// signal that stopped the run, or 0.
int run_conclude(const RunRequest *request, SessionResult *result, int interruption);
