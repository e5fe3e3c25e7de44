// What a call's results should be, and whether they are.
#pragma once

#include "lab/elements.h"

// For one result.
typedef struct {
    const Argument *array;
    int argument;       // its index
    void *values;       // from Call.compute, in the result's type; else NULL
    void *terms;        // the same for CheckTolerance.of_terms; NULL counts as 0
    Expected reference; // from Call.reference; else empty
} Answer;

// They point into the call, whose inputs and numbers all have their `values`.
typedef struct {
    const Call *call;
    Answer items[CHECK_MAX_ARGUMENTS];
    size_t count;
    const Answer *largest; // the first of those with the most elements; NULL without a result
} Answers;

// The first thing that is wrong with a call's results.
typedef struct {
    const Answer *answer; // NULL if all are right
    size_t index;         // a judge may give CHECK_NO_INDEX
    char *reason;         // a judge's own words, which the caller frees; else NULL
} Mismatch;

// Lists the results, and computes nothing.
void answers_init(Answers *answers, const Call *call);
// Runs the call's `compute` or `reference`, if it has one.
void answers_compute(Answers *answers);
void answers_free(Answers *answers);

// The steps of answers_compute, for a caller that shares the work out or times it.
// A job for the whole call, as yet without results.
CheckJob answers_whole_job(const Answers *answers, const Argument *arguments);
// The same with fresh results. Hand them to the answers, or free them.
CheckJob answers_new_job(const Answers *answers, const Argument *arguments);
void job_free(CheckJob *job);
bool answers_need_terms(const Answers *answers);
void argument_drop_signs(const Argument *argument, void *values, size_t count);
// A copy of an input or a number. The caller frees its `values`.
Argument argument_without_signs(const Argument *argument);

// `actual` holds each result's elements, by argument.
Mismatch answers_check(const Answers *answers, void *const *actual);
// The half of that which asks the judges.
Mismatch answers_ask_judges(const Answers *answers, void *const *actual);

// These are for a result without a judge. `element` need not be aligned.
long double answer_value(const Answer *answer, size_t index, Scalar scalar);
double answer_tolerance(const Answer *answer, size_t index, Scalar scalar);
// Whether Call.compute has given a NaN there, or terms that overflow their type.
bool answer_is_unusable(const Answer *answer, size_t index, Scalar scalar);
// Never for a NaN. If not, `wrong`, unless NULL, gets the first scalar that is wrong.
bool answer_accepts(const Answer *answer, size_t index, const void *element, Scalar *wrong);
// `to` if all from `from` on are right. `actual` is the whole result.
size_t answer_first_wrong(const Answer *answer, const void *actual, size_t from, size_t to);
// The caller frees it.
char *answer_format(const Answer *answer, size_t index);
