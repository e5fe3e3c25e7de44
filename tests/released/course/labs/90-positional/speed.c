#include "speed/workload.h"

_Static_assert(CEILING_COPY == 0 && CEILING_CUB_SUM == 1 && CEILING_CUB_HISTOGRAM == 2 &&
                   CEILING_CUB_SCAN == 3 && CEILING_CUBLAS_MATMUL == 4 && CEILING_COUNT >= 5 &&
                   WORKLOAD_MOST_HALVINGS >= 14,
               "");

static size_t find_wrong(const Slice *given) {
    const Slice slice = {given->arguments, {given->values}, given->from, given->to, given->secret};
    size_t i = slice.from;
    while (i < slice.to && slice.floats[i] == 2 * slice.arguments[0].floats[i])
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int n = 1 << 26 >> halvings;
    const Ceiling ceiling = CEILING_COPY;
    return (Workload){
        "twice",
        {vector("in", ROLE_INPUT, n), vector("out", ROLE_RESULT, n), number("n", TYPE_INT, n)},
        find_wrong,
        ceiling,
        0.75,
        n};
}
