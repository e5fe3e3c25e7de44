// Watches over a program that `cudalab run` runs: shows progress on standard error, and ends the
// run at Ctrl-C or at its time limit.
#pragma once

#include "host/runtime/session.h"

// Set `seconds_allowed` (0 for no limit), and leave the rest zero.
typedef struct {
    uint64_t seconds_allowed;

    FairStopwatch stopwatch;
    double start, launch_start, next_note; // seconds
    size_t launches;
    char *kernel; // of the launch in progress, or NULL
    SourcePlace kernel_place;
    bool is_on_terminal, has_status_line, has_timed_out;
} RunWatch;

// Starts the clock.
SessionHooks run_watch_start(RunWatch *watch);
// Adds a `timeout` if the run was ended for that. Returns the signal that interrupted it, or 0.
// Call it before the session is freed.
int run_watch_finish(RunWatch *watch, Findings *findings);
