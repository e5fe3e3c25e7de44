// How far grading is, and the time left, on standard error.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t total;
    double start, last_shown;
    bool is_terminal;
} Meter;

Meter meter_start(size_t total);
// A terminal gets one line, rewritten. A log gets a line every ten seconds.
void meter_show(Meter *meter, size_t done);
void meter_finish(Meter *meter, size_t done);
