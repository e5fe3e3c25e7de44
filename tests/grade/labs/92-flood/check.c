// An instructor's lab whose right answer may be the start values: nothing is near enough to reach.
#include "grade/check.h"

static void mark_reached(const CheckJob *job) {
    const Argument *gaps = &job->arguments[0];
    int *steps = job->results[1];
    bool is_reached = true;
    for (size_t i = 0; i < gaps->columns; i++) {
        steps[i] = is_reached ? (int)i : -1;
        is_reached = is_reached && gaps->floats[i] < 1;
    }
}

void check_lab(Checker *checker) {
    enum { COUNT = 40 };
    static const float first_gap_too_wide[COUNT] = {5}, all_narrow[COUNT] = {0};
    const float *cases[] = {first_gap_too_wide, all_narrow};
    check_begin(checker, "result");
    for (int i = 0; i < 2; i++) {
        Call call = {.function = "flood",
                     .arguments = {with_values(vector("gaps", ROLE_INPUT, COUNT), cases[i]),
                                   of_type(vector("steps", ROLE_RESULT, COUNT), TYPE_INT, 0, 0),
                                   number("n", TYPE_INT, COUNT)},
                     .compute = mark_reached};
        check_call(checker, &call);
    }
}
