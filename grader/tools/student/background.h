// Grades one file in a thread of its own, so that the caller can go on listening.
#pragma once

#include "judge/grade.h"

#include <pthread.h>
#include <stdatomic.h>

// A zeroed Background is idle.
typedef struct {
    bool is_running;
    int done; // while running: becomes readable when the verdict is there

    GradeOptions options;
    Submission file;
    Verdicts verdicts;
    atomic_bool is_cancelled;
    pthread_t thread;
} Background;

// Drops the run in progress, if there is one.
void background_start(Background *background, const GradeOptions *options, const Lab *lab,
                      const char *path);
// Waits for the one verdict, which the caller frees.
Verdicts background_finish(Background *background);
void background_cancel(Background *background);
