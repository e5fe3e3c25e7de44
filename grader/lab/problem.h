// One call's inputs, made concrete, and the answer that they should give.
#pragma once

#include "base/text.h"
#include "grade/check.h"

typedef struct {
    Call call; // every array has its `values`: for a result, what it holds before the call
    size_t argument_count;
    const Argument *result; // in `call`; NULL if there is none
    Expected expected;      // empty without a reference
    uint64_t steps;         // at least the elements of the largest array
    char *label;            // "n = 33"
} Problem;

// A result's elements start as this NaN, so that those which nothing wrote can be told.
#define UNTOUCHED_BITS 0x7fc0c0dau

// The caller frees the problem. Random inputs advance `random`.
Problem *problem_new(const Call *call, uint64_t *random);
void problem_free(Problem *problem);

static inline size_t argument_elements(const Argument *array) {
    return array->rows * array->columns;
}

static inline bool argument_is_input(const Argument *argument) {
    return argument->role == ROLE_INPUT || argument->role == ROLE_INPUT_AND_RESULT;
}

size_t argument_bytes(const Argument *array);
void argument_fill_randomly(const Argument *array, void *values, uint64_t *random);
// The numbers among them: "n = 33". The caller frees it.
char *arguments_describe(const Argument *arguments, size_t count);
// "c[5]", or "c[5] (row 1, column 2)". The caller frees it.
char *argument_describe_element(const Argument *array, size_t index);

// One without elements if the call has no array.
const Argument *call_largest_array(const Call *call);
// NULL if there is none of that name.
const Argument *call_float_input(const Call *call, const char *name);
uint64_t problem_input_bytes(const Problem *problem);

// Results are read as 32-bit words.
double problem_value_of(const Problem *problem, uint32_t bits);
// False for a NaN.
bool problem_accepts(const Problem *problem, size_t index, uint32_t bits);
// The result's count of elements if all are right.
size_t problem_first_wrong(const Problem *problem, const uint32_t *actual);
// Whether no kernel need take part: the call says so, or the answer is an input as it stands.
bool problem_needs_no_kernel(const Problem *problem);
// Whether it has matrices, and all of them are square and larger than 1 x 1.
bool problem_is_square(const Problem *problem);
