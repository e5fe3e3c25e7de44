#include "lab/problem.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

Test(problem, draws_what_the_first_release_drew) {
    Call call = {.arguments = {vector("a", ROLE_INPUT, 3),
                               of_type(vector("b", ROLE_INPUT, 3), TYPE_INT, 1, 1000),
                               of_type(vector("c", ROLE_INPUT, 3), TYPE_BYTE, 0, 255),
                               of_type(vector("d", ROLE_INPUT, 3), TYPE_SIZE, 0, 1e18)}};
    call.arguments[0].step = 0.125;
    uint64_t random = 42;
    const Argument *drawn = problem_new(&call, &random)->call.arguments;
    cr_expect_eq(drawn[0].floats[2], 5.5f);
    cr_expect_eq(drawn[1].ints[2], 507);
    cr_expect_eq(drawn[2].bytes[2], 67);
    cr_expect_eq(((const size_t *)drawn[3].values)[2], 65287169469098624);
    cr_expect_eq(random, 8709371129873690750);
}

Test(problem, draws_every_bit_of_a_wide_integer) {
    Call call = {.arguments = {of_type(vector("a", ROLE_INPUT, 64), TYPE_UINT64, 0, 0x1p64)}};
    const uint64_t *values = problem_new(&call, &(uint64_t){1})->call.arguments->values;
    uint64_t ones = 0, zeros = 0;
    for (size_t i = 0; i < 64; i++)
        ones |= values[i], zeros |= ~values[i];
    cr_expect(ones == UINT64_MAX && zeros == UINT64_MAX);
}

static void add_up_so_far(const CheckJob *job) {
    int *out = job->results[2], sum = 0;
    for (size_t i = 0; i < job->to; i++)
        out[i] = sum += job->arguments[0].ints[i] + job->arguments[1].ints[i];
}

Test(problem, that_is_redrawn_differs_where_the_inputs_matter) {
    Argument bits = of_type(vector("bits", ROLE_INPUT, 4), TYPE_INT, 0, 1);
    Call call = {.arguments = {bits, with_values(bits, (int[]){1, 2, 3, 4}),
                               of_type(vector("out", ROLE_RESULT, 4), TYPE_INT, 0, 0)},
                 .compute = add_up_so_far};
    uint64_t random = 3;
    Problem *problem = problem_new(&call, &random);
    Problem *other = problem_redrawn(problem, (InputRange[]){{0, 2, 1}, {1, 0, 4}}, 2, &random);
    const int *before = problem->answers.items->values, *after = other->answers.items->values;
    for (size_t i = 0; i < 4; i++)
        cr_expect_eq(before[i] != after[i], i >= 2, "element %zu", i);
}

static bool is_sorted(const CheckJob *actual, const CheckJob *expected) {
    const int *out = actual->results[1];
    return !expected && out[0] <= out[1];
}

static bool needs_kernel_to_sort(const int *values) {
    Call call = {.arguments = {of_type(vector("in", ROLE_INPUT, 2), TYPE_INT, 0, 0),
                               of_type(vector("out", ROLE_RESULT, 2), TYPE_INT, 0, 0)}};
    call.arguments[0].values = values;
    call.arguments[1].judge = is_sorted;
    return !problem_needs_no_kernel(problem_new(&call, &(uint64_t){0}));
}

Test(problem, whose_judge_accepts_the_input_needs_no_kernel) {
    cr_expect(needs_kernel_to_sort((int[]){2, 1}) && !needs_kernel_to_sort((int[]){1, 2}));
}

static void copy_halves(const CheckJob *job) {
    memcpy(job->results[1], job->arguments->values, job->to * sizeof(CheckHalf));
}

static bool accepts(double right, CheckTolerance tolerance, uint16_t bits) {
    CheckHalf value = check_to_half(right);
    Call call = {.arguments = {of_type(vector("in", ROLE_INPUT, 1), TYPE_HALF, 0, 0),
                               of_type(vector("out", ROLE_RESULT, 1), TYPE_HALF, 0, 0)},
                 .compute = copy_halves};
    call.arguments[0].values = &value;
    call.arguments[1].tolerance = tolerance;
    return answer_accepts(problem_new(&call, &(uint64_t){0})->answers.items, 0, &bits, NULL);
}

Test(answers, allow_for_their_own_rounding_unless_they_are_exact) {
    const CheckTolerance tiny = {.absolute = 1e-9}, none = {0};
    enum { ONE = 0x3c00, LARGEST = 0x7bff, INFINITE = 0x7c00, NOT_A_NUMBER = 0x7c01 };
    cr_expect(accepts(1, none, ONE) && !accepts(1, none, ONE + 1));
    cr_expect(accepts(1, tiny, ONE + 1) && accepts(1, tiny, ONE - 1) && !accepts(1, tiny, ONE + 2));
    cr_expect(accepts(0, none, 0x8000));
    cr_expect(accepts(65504, tiny, LARGEST) && !accepts(65504, tiny, INFINITE));
    const CheckTolerance wide = {.relative = 1, .of_terms = 1};
    cr_expect(accepts(INFINITY, wide, INFINITE) && !accepts(INFINITY, wide, ONE));
    cr_expect(!accepts(INFINITY, wide, NOT_A_NUMBER) && !accepts(NAN, wide, 0x7fff));
}
