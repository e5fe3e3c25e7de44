#include "speed/workload.h"

#include <math.h>

static size_t find_wrong(const Slice *slice) {
    const float *a = slice->arguments[0].floats, *b = slice->arguments[1].floats,
                *c = slice->floats;
    size_t i = slice->from;
    while (i < slice->to && fabsf(c[i] - (a[i] + b[i])) <= 1e-6f * (fabsf(a[i]) + fabsf(b[i])))
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings);
    return (Workload){
        .function = "vector_add",
        .arguments = {vector("a", ROLE_INPUT, n), vector("b", ROLE_INPUT, n),
                      vector("c", ROLE_RESULT, n), number("n", TYPE_INT, n)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_COPY,
        .target = 0.95,
    };
}
