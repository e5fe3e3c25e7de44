#include "speed/workload.h"

enum { BINS = 256 };

static size_t find_wrong(const Slice *slice) {
    const Argument *data = &slice->arguments[0];
    int counts[BINS] = {0};
    for (size_t i = 0; i < data->columns; i++)
        counts[data->bytes[i]]++;

    size_t i = slice->from;
    while (i < slice->to && slice->ints[i] == counts[i])
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings);
    Argument data = {.name = "data",
                     .type = TYPE_BYTE,
                     .role = ROLE_INPUT,
                     .rows = 1,
                     .columns = n,
                     .most = BINS - 1};
    Argument bins = vector("bins", ROLE_RESULT, BINS);
    bins.type = TYPE_INT;
    return (Workload){
        .function = "histogram",
        .arguments = {data, bins, number("n", TYPE_INT, n)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_CUB_HISTOGRAM,
        .target = 0.90,
    };
}
