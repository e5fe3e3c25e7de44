// A lab for explain_test.c: out = 2 * in, by the example whose number is in $EXAMPLE.
#include "grade/check.h"

#include <stdlib.h>

static void twice(const Argument *arguments, Expected *expected) {
    for (size_t i = 0; i < expected->count; i++)
        expected->values[i] = 2.0 * arguments[0].floats[i];
}

void check_lab(Checker *checker) {
    const int n = 100000;
    const char *example = getenv("EXAMPLE");
    Call call = {
        .function = "run_example",
        .arguments = {vector("in", ROLE_INPUT, n), vector("out", ROLE_RESULT, n),
                      number("n", TYPE_INT, n),
                      number("example", TYPE_INT, example ? strtod(example, NULL) : 0)},
        .reference = twice,
        .rules = {.grid = GRID_FITS_VECTOR, .most_elements_per_thread = 32},
    };
    check_begin(checker, "result");
    check_call(checker, &call);
    if (getenv("WITH_FAILING_CALLS"))
        check_error_handling(checker, &call);
}
