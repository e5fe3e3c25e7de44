// A workload's arrays. They run to gigabytes, so they are reused, and all cores share the work.
#pragma once

#include "host/runtime/session.h"
#include "speed/workload.h"

typedef struct {
    Workload workload; // each input has its `values`
    size_t count;      // of arguments
    const Argument *result;
    void *actual;                             // the result, after a call
    SessionValue values[CHECK_MAX_ARGUMENTS]; // for the call
} Arrays;

// NULL if the workload can be used, else what is wrong with it.
const char *workload_fault(const Workload *workload);
// The least traffic that the call needs: each input read once, and the result written once.
double workload_bytes(const Workload *workload);
// "rows = 8, cols = 8". The caller frees it.
char *workload_describe(const Workload *workload);

Arrays *arrays_new(const Workload *workload);
void arrays_free(Arrays *arrays);
// The same seed gives the same inputs on any number of cores.
void arrays_draw_inputs(Arrays *arrays, uint64_t seed);
// Before each call: forgets the last result.
void arrays_reset_result(Arrays *arrays);
// Returns whether the result is right, and if not, a wrong element's index in `wrong`.
bool arrays_check(const Arrays *arrays, uint64_t secret, size_t *wrong);
