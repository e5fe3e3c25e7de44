// An instructor's lab: every result needs a whole row, half precision will do, and both targets
// are the lab's own.
#include "grade/check.h"

#include <math.h>

static void normalise(const CheckJob *job) {
    const Argument *in = &job->arguments[0];
    float *out = job->results[1];
    for (size_t start = 0; start < in->rows * in->columns; start += in->columns) {
        double sum = 0;
        for (size_t i = start; i < start + in->columns; i++)
            sum += exp((double)in->floats[i]);
        for (size_t i = start; i < start + in->columns; i++)
            out[i] = (float)(exp((double)in->floats[i]) / sum);
    }
}

static double global_accesses(const CheckCounters *counters) {
    return counters->global_loads.accesses + counters->global_stores.accesses;
}

static double shuffles(const CheckCounters *counters) {
    return counters->shuffles;
}

static Call of_size(int rows, int cols) {
    Call call = {.function = "softmax",
                 .arguments = {of_type(matrix("in", ROLE_INPUT, rows, cols), TYPE_FLOAT, 0, 2),
                               matrix("out", ROLE_RESULT, rows, cols),
                               number("rows", TYPE_INT, rows), number("cols", TYPE_INT, cols)},
                 .compute = normalise};
    call.arguments[1].tolerance.relative = 0.01;
    return call;
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    Call call = of_size(3, 20);
    check_call(checker, &call);
    call = of_size(10, 96);
    call.targets[0] = (Target){"passes",
                               MEASURE_OWN,
                               4,
                               10 * 96,
                               "element",
                               .formula = global_accesses,
                               .name = "the number of accesses"};
    call.targets[1] = (Target){"shuffles",
                               MEASURE_OWN,
                               5,
                               10,
                               "row",
                               .formula = shuffles,
                               .name = "the number of shuffles",
                               .is_minimum = true,
                               .finding = "memory-space"};
    check_call(checker, &call);
}
