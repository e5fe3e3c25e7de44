#include "speed/workload.h"

#include <math.h>

static size_t find_wrong(const Slice *slice) {
    const float *x = slice->arguments[0].floats, *y = slice->arguments[1].floats;
    size_t i = slice->from;
    while (i < slice->to && fabsf(slice->floats[i] - x[i] * y[i]) <= 1e-6f * fabsf(x[i] * y[i]))
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings);
    int threads = 256, blocks = n / threads / 8;
    return (Workload){
        .function = "scale",
        .arguments = {vector("x", ROLE_INPUT_AND_RESULT, n), vector("y", ROLE_INPUT, n),
                      number("n", TYPE_SIZE, n), number("blocks", TYPE_INT, blocks),
                      number("threads_per_block", TYPE_INT, threads)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_COPY,
        .target = 0.95,
    };
}
