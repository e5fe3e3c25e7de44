// For a lab whose call has a `reference`, which is slow because it also bounds its errors: a
// cpu_loop.c does the job as one would without a GPU, for `cudalab explore` to time. A call that
// has `compute` needs none.
#pragma once

#include "grade/check.h"

// What each cpu_loop.c defines, for the call that check_instance makes. `result` starts as the
// entry point would find it.
__attribute__((visibility("default"))) void cpu_loop(const Argument *arguments, void *result);
