#include "judge/speed/cpu_time.h"

#include "base/clock.h"
#include "lab/check_module.h"

#include <math.h>
#include <string.h>

bool cpu_loop_load(const Toolchain *toolchain, const Lab *lab, CpuLoop *loop, Text *error) {
    bool exists = lab_has_file(lab, CPU_LOOP_FILE);
    *loop = exists ? (CpuLoop)lab_module_symbol(toolchain, lab, CPU_LOOP_FILE, "cpu_loop", error)
                   : NULL;
    return *loop || !exists;
}

// Both write their memory before the clock starts: the GPU's side pays for no page faults either.

static double time_loop(CpuLoop loop, const Problem *problem) {
    size_t bytes = argument_bytes(problem->result);
    void *result = memcpy(xmalloc(bytes), problem->result->values, bytes);
    double start = clock_seconds();
    loop(problem->call.arguments, result);
    double seconds = clock_seconds() - start;
    bool is_right = problem_first_wrong(problem, result) == problem->expected.count;
    free(result);
    return is_right ? seconds : NAN;
}

static double time_reference(const Problem *problem) {
    size_t count = problem->expected.count;
    Expected expected = {count, xmalloc(count * sizeof(double)), xmalloc(count * sizeof(float))};
    memset(expected.values, 0, count * sizeof(double));
    memset(expected.tolerances, 0, count * sizeof(float));
    double start = clock_seconds();
    problem->call.reference(problem->call.arguments, &expected);
    double seconds = clock_seconds() - start;
    free(expected.values);
    free(expected.tolerances);
    return seconds;
}

double cpu_seconds(CpuLoop loop, const Problem *problem) {
    if (!problem->expected.count)
        return NAN;
    return loop ? time_loop(loop, problem) : time_reference(problem);
}
