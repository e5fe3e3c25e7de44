// The limits on one call that are not a single launch's: its time, and the simulator's work for it.
#pragma once

#include "host/runtime/request.h"
#include "host/sandbox/stopwatch.h"

// Kinds of work, each in warp instructions or what costs as much.
typedef enum {
    WORK_LAUNCHING,
    WORK_COPYING,
    WORK_ALLOCATING,
    WORK_ON_GRAPHS,
    WORK_KIND_COUNT
} WorkKind;

typedef struct {
    uint64_t work[WORK_KIND_COUNT];
    double next_look;
    double cpu_at_start, cpu_seconds; // the program's
    double cpu_unseen;                // of the call before, after its last look
    FairStopwatch waiting;            // of its own accord
    FairStopwatch held;               // stopped from outside, or kept by a disk or a driver
    FairStopwatch serving;            // the grader's own CPU time
} Spending;

void spending_start(Session *session);
// Does nothing before `next_look`. It may end the session.
void spending_look(Session *session);
// For the simulator to call, now and then during a launch.
void spending_look_in_kernel(Session *session, uint64_t blocks_done, uint64_t blocks);
void spending_add(Session *session, WorkKind kind, uint64_t work);
// Ends the program if the work so far is past the budget.
void spending_check_work(const Request *request);
