#include "speed/workload.h"

// Each sum follows from the one before it, so slices need nothing from each other.
static size_t find_wrong(const Slice *slice) {
    const int *in = slice->arguments[0].ints, *out = slice->ints;
    size_t i = slice->from;
    while (i < slice->to && out[i] == (i ? (int64_t)out[i - 1] : 0) + in[i])
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings);
    Argument in = vector("in", ROLE_INPUT, n), out = vector("out", ROLE_RESULT, n);
    in.type = out.type = TYPE_INT;
    in.least = 1;
    in.most = 7; // no sum can overflow
    return (Workload){
        .function = "scan",
        .arguments = {in, out, number("n", TYPE_INT, n)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_CUB_SCAN,
        .target = 0.85,
    };
}
