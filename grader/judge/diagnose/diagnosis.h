// What the parts of diagnose.h share.
#pragma once

#include "judge/attempt.h"
#include "judge/diagnose/patterns.h"

typedef struct {
    Attempt *attempt;
    const Problem *problem;
    const Trace *trace;
    const TraceLaunch *launch; // the last, or NULL
    Pattern pattern;
    size_t index;  // the first wrong element
    uint32_t bits; // its value

    const TraceCopy *last_download; // the last copy into the result array
    const TraceCopy *delivery;      // the last that covers the element
    uint64_t device_address;        // where that took it from

    Finding finding;
    Text cause; // sentences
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

// Each concludes and returns true, or returns false if that is not the cause.
bool blame_cpu(Diagnosis *diagnosis);
bool blame_host(Diagnosis *diagnosis); // a missing launch, or a copy
bool blame_kernel(Diagnosis *diagnosis, const Store *store);
bool blame_unwritten(Diagnosis *diagnosis);
bool blame_early_exit(Diagnosis *diagnosis);
