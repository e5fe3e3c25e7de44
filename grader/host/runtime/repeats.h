// Timing loops launch one kernel again and again on the same input. If a launch reads nothing that
// it writes and no memory has changed since, doing it again would change nothing, so its outcome is
// used again instead.
#pragma once

#include "host/runtime/request.h"

typedef enum {
    REPEAT_NOTHING,  // no launch is remembered
    REPEAT_SEEN,     // the next one like it is watched
    REPEAT_WATCHING, // it is running, with footprints
    REPEAT_HARMLESS, // `outcome` stands for further ones
    REPEAT_REFUSED,  // each must run
} RepeatState;

typedef struct {
    RepeatState state;
    Text request;       // the kernel, its shape and its arguments
    SimOutcome outcome; // without findings
    double seconds;
    bool is_unsafe;       // the program has code for which repeats_are_unsafe_in holds
    double seconds_saved; // events count them, so that a loop's average stays one launch's time
} Repeats;

// Fills in `outcome` and returns true if the launch need not run. It may ask for footprints.
bool repeats_answer(const Request *request, SimLaunch *launch, SimOutcome *outcome);
// After a launch that did run.
void repeats_learn(Session *session, const SimOutcome *outcome, double seconds);
// Call it when anything but a launch changes the device's memory.
void repeats_forget(Repeats *repeats);
// Whether launches of this code depend on more than their footprints show, such as the clock.
bool repeats_are_unsafe_in(const char *ptx, size_t length);
