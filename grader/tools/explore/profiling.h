// Where a GPU's time goes, or the simulator's counters by line: `cudalab profile`. Both functions
// print what they found and return the exit status.
#pragma once

#include "tools/run/run.h"
#include "tools/workbench.h"

// One call of the workbench's one submission.
int profiling_call(Workbench *bench, Instance instance);
// A whole program. With `takes_any_gpu`, it runs on the GPU if there is one.
int profiling_run(RunRequest *request, bool takes_any_gpu);
