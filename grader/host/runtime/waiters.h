// Kernels that timed out while polling global memory. On a GPU the host or later work might yet
// write there, so the program goes on without them. If that happens, the timeout becomes
// `unsupported`. If the host waits for them first, it stands.
#pragma once

#include "host/runtime/streams.h"

typedef struct {
    uint64_t address; // of the buffer
    SimTouch touch;
    uint8_t *bytes; // what lay between the touch's bounds
} Polled;

typedef struct {
    LIST(Moment) moments;
    LIST(Polled) polled;

    // Of the first.
    const char *kernel;
    CallSite site;
    size_t finding;
    double cpu_seconds; // the program's, by then
} Waiters;

// False if the launch is no such one. Else takes its timeout and its polls out of the outcome.
bool waiters_add(const Request *request, const char *kernel, SimOutcome *outcome);
// Whether work with this clock comes after one of them.
bool waiters_hold_up(const Session *session, const Clock *clock);
// Ends the program if what they poll has changed, or if the host seems to spin for them.
void waiters_look(Session *session);
// Ends the program, if there are any.
void waiters_give_up(Session *session);
// There must be one.
void waiters_end_as_unsupported(Session *session);
void waiters_free(Waiters *waiters);
