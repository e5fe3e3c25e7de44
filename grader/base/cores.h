#pragma once

#include <sched.h>

// The cores that this process may use.
static inline int cores_available(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Keeps this thread, and what it starts, on its core until `cores_release`. Processes that take
// short turns then need not wake another core for each.
static inline cpu_set_t cores_hold_one(void) {
    cpu_set_t all = {0}, one = {0};
    CPU_SET(sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof all, &all) == 0)
        sched_setaffinity(0, sizeof one, &one);
    return all;
}

static inline void cores_release(cpu_set_t all) {
    sched_setaffinity(0, sizeof all, &all);
}
