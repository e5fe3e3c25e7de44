#include "speed/workload.h"

#include <math.h>

static size_t find_wrong(const Slice *slice) {
    const float *in = slice->arguments[0].floats, *out = slice->floats;
    size_t i = slice->from;
    while (i < slice->to && fabs((double)out[i] * in[i] - 1) <= 1e-5)
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings);
    return (Workload){
        .function = "reciprocal_gpu",
        .arguments = {vector("in", ROLE_INPUT, n), vector("out", ROLE_RESULT, n),
                      number("n", TYPE_INT, n)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_COPY,
        .target = 0.95,
    };
}
