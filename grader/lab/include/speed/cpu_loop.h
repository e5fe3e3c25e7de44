// All that a lab's cpu_loop.c needs. It does the lab's job as one would without a GPU, for
// `cudalab explore` to time. The reference in check.c is slower: it also bounds its errors.
#pragma once

#include "grade/check.h"

// What each cpu_loop.c defines, for the call that check_instance makes. `result` starts as the
// entry point would find it.
__attribute__((visibility("default"))) void cpu_loop(const Argument *arguments, void *result);
