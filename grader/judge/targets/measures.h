// The number behind each Measure of check.h, and the line that is most to blame for it.
#pragma once

#include "judge/attempt.h"

typedef struct {
    FindingId id;
    bool is_minimum; // more is better
    double value;
    char *summary;     // "occupancy is 50%; the target is at least 90%"
    char *explanation; // whole sentences, about the blamed line
    SourcePlace place;
    const char *kernel; // may be NULL
} Measurement;

// Of an attempt on the simulator that gave the right result.
Measurement measure(const Attempt *attempt, const Target *target);
void measurement_free(Measurement *measurement);
