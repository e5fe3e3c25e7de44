// What the parts of diagnose.h share.
#pragma once

#include "judge/attempt.h"
#include "judge/diagnose/patterns.h"

typedef struct {
    const Attempt *attempt;
    const Problem *problem;
    const Trace *trace;
    const TraceLaunch *launch; // the last, or NULL
    Pattern pattern;

    const Answer *answer;
    const Argument *result;
    const void *actual;
    size_t index;  // the first wrong element
    Scalar scalar; // its first wrong number
    uint32_t bits; // the first piece of that, as a Store has it

    const TraceCopy *last_download; // the last copy into the result array
    const TraceCopy *delivery;      // the last that covers that number
    uint64_t device_address;        // where that took it from

    Finding finding;
    Text cause;         // sentences
    bool is_open;       // they say where the value came from, but not what is wrong with it
    bool misses_result; // they say that no store went there, but a condition may be why
    bool has_store;
} Diagnosis;

// Sets the finding's place and help, and adds to the cause. Returns true, for the caller to pass
// on.
bool diagnosis_conclude(Diagnosis *diagnosis, SourcePlace place, const char *help,
                        const char *format, ...) PRINTF_LIKE(4);
SourcePlace diagnosis_place(const Diagnosis *diagnosis, CallSite site);
// About the first wrong element.
bool diagnosis_is_nan(const Diagnosis *diagnosis);
bool diagnosis_is_untouched(const Diagnosis *diagnosis);
const Store *diagnosis_find_store(const Diagnosis *diagnosis); // that wrote it, or NULL
bool diagnosis_is_uploaded(const Diagnosis *diagnosis, size_t argument);

// Whether stores can be told by the values that they left.
bool diagnosis_goes_by_value(const Diagnosis *diagnosis);

void blame_cpu(Diagnosis *diagnosis);
// Each concludes and returns true, or returns false if that is not the cause.
bool blame_inputs(Diagnosis *diagnosis);     // a missing launch, or an upload
bool blame_host(Diagnosis *diagnosis);       // those, or a download
bool blame_final_copy(Diagnosis *diagnosis); // the last to write a single result
bool blame_kernel(Diagnosis *diagnosis, const Store *store);
bool blame_unwritten(Diagnosis *diagnosis);
bool blame_early_exit(Diagnosis *diagnosis);
