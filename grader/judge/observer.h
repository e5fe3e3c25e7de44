// How other layers see the calls that the grader makes: for pictures, explore and profile.
//
// With GradeOptions.observer set, a file that is graded gets one more call on the simulator, which
// does not count. The observer is offered the first call that failed, which is the smallest, and
// if there is none or it declines, the lab's small example. A file with Submission.instances gets
// those calls instead, and each is offered.
#pragma once

#include "host/runtime/session.h"
#include "judge/origin/stores.h"
#include "judge/verdict.h"
#include "lab/problem.h"

typedef enum {
    CALL_THAT_FAILED,  // again, with the same inputs
    CALL_FOR_EXAMPLE,  // LabParameter.small
    CALL_FOR_INSTANCE, // one of Submission.instances
} CallPurpose;

// All that it points to, but the verdict, lasts only until `end` returns.
typedef struct {
    Verdict *verdict; // not yet concluded; keep what you learn in its `attachment`
    CallPurpose purpose;
    size_t instance; // the index in Submission.instances
    bool is_on_gpu;
    const Problem *problem; // the arguments with their values, and the expected result
    Checker *checker;       // for `begin`, which may make calls of its own

    // For `end` only.
    Session *session;            // for session_place and the like
    const SessionResult *result; // trace, profile, output; `end` tells whether it returned
    void *const *actual;         // each result's elements, by argument
    const Mismatch *mismatch;
    const Answer *answer;   // the array that is wrong, or else the largest result; NULL without one
    const StoreLog *stores; // matched with that result; NULL unless SEE_ACCESSES
    const Findings *findings; // of this call alone
} CallView;

typedef enum {
    SEE_NOTHING, // a call that was only offered is then not made
    SEE_RESULT,  // `end` alone
    SEE_ACCESSES // everything, at a cost; on a GPU, the same as SEE_RESULT
} CallInterest;

// Called on the thread that grades the file, so several files' calls may overlap. Only `begin` is
// required.
typedef struct Observer {
    void *context;
    CallInterest (*begin)(void *context, const CallView *call);
    void (*launch)(void *context, const CallView *call, const LaunchEvent *launch); // before it
    void (*access)(void *context, const CallView *call, const SimAccess *access);
    void (*print)(void *context, const CallView *call, const SimPrint *print);
    void (*end)(void *context, const CallView *call);

    // May be NULL. It is offered each call that this one has seen, and gets it made once more by
    // the program built with -G. Nothing there counts, and if that build fails there is no `end`.
    const struct Observer *debugger;
    // The checks end with the first call that fails, which is offered even if it ran into a limit.
    // The verdict's score then means nothing.
    bool is_single_minded;
    bool asks_why; // a wrong result then comes with the change that mends it
} Observer;
