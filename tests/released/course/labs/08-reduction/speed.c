#include "speed/workload.h"

static size_t find_wrong(const Slice *slice) {
    const Argument *in = &slice->arguments[0];
    int sum = 0;
    for (size_t i = 0; i < in->columns; i++)
        sum += (int)in->floats[i];
    return slice->floats[0] == (float)sum ? slice->to : 0;
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings);
    // With only 1 and -1, every partial sum is exact, in whatever order they are added.
    Argument in = vector("in", ROLE_INPUT, n);
    in.least = in.most = 1;
    return (Workload){
        .function = "reduce_sum",
        .arguments = {in, vector("sum", ROLE_RESULT, 1), number("n", TYPE_INT, n)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_CUB_SUM,
        .target = 0.97,
    };
}
