// The command line of `cudalab run`, in which its own options mix with nvcc's.
#pragma once

#include "base/words.h"
#include "cli/command.h"
#include "host/runtime/session.h"

typedef struct {
    Words compiler;            // files and options for nvcc
    Words argv;                // the program's, from argv[0]
    const char *built;         // a program that `cudalab nvcc` linked, to run instead; or NULL
    bool has_nvidia_libraries; // linked into `built`
    const char *report;        // or NULL
    bool on_gpu, unchecked, gives_advice, skips_repeats;
    int threads;
    uint64_t seconds_allowed; // 0 for no limit
    // May be NULL. Called after the findings are printed.
    void (*inspect)(const SessionResult *result);
} RunRequest;

// Returns false if it printed the help instead. Wrong usage ends the program.
bool run_request_parse(const Arguments *arguments, RunRequest *request);
// Builds and runs the program, and returns the exit status. In commands/run.c.
int run_request_execute(const RunRequest *request);
void run_request_free(RunRequest *request);
