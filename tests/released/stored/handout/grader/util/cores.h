#pragma once

#include <sched.h>

// The cores that this process may use.
static inline int cores_available(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
