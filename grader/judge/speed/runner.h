// A program that is timed: the submission, or its ceiling. Internal.
#pragma once

#include "host/build/build.h"
#include "host/gpu/backend.h"
#include "judge/speed/speed.h"
#include "speed/workload.h"

// A zeroed Runner can be freed.
typedef struct {
    Build build;
    SessionConfig config;
    GpuBackend *backend;
    Session *session;
} Runner;

const char *ceiling_name(Ceiling ceiling);

// These return false, and say why in `error`, for what is no fault of the submission's.
bool runner_build_submission(Runner *runner, const SpeedOptions *options, const Verdict *verdict,
                             Text *error);
bool runner_build_ceiling(Runner *runner, const SpeedOptions *options, Ceiling ceiling,
                          Text *error);

// `source` gives findings their lines, and may be NULL. `bytes` is the size of the arrays.
void runner_start(Runner *runner, const SpeedOptions *options, const char *source, double bytes);
void runner_free(Runner *runner);
