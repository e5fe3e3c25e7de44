// The time that a program has taken, without the time that was taken from it: by Ctrl-Z, a laptop's
// sleep, a frozen container or other programs. No limit may be measured by a clock on the wall.
#pragma once

#include "base/clock.h"

#include <stdbool.h>

typedef struct {
    double seconds;
    double last_look, last_cpu_seconds;
} FairStopwatch;

static inline FairStopwatch stopwatch_start(double cpu_seconds) {
    return (FairStopwatch){.last_look = clock_seconds(), .last_cpu_seconds = cpu_seconds};
}

// Call it several times a second. The time since the last look counts if the program waits of its
// own accord, and otherwise as far as its `cpu_seconds` have grown. Returns the total.
static inline double stopwatch_look(FairStopwatch *stopwatch, bool is_waiting, double cpu_seconds) {
    const double longest_gap = 0.25; // after a longer one, whoever looks was not running either
    double now = clock_seconds(), gap = now - stopwatch->last_look;
    double used = cpu_seconds - stopwatch->last_cpu_seconds;
    gap = gap < longest_gap ? gap : longest_gap;
    stopwatch->seconds += is_waiting || gap < used ? gap : used;
    stopwatch->last_look = now;
    stopwatch->last_cpu_seconds = cpu_seconds;
    return stopwatch->seconds;
}
