// What the parts of explain.h share while they look into one element of a lab's result.
#pragma once

#include "judge/origin/experiment.h"
#include "judge/origin/links.h"
#include "judge/why/explain.h"
#include "judge/why/names.h"

typedef struct {
    int argument; // -1 for none
    size_t index;
} InputElement;

typedef LIST(InputElement) InputElements;

// What is known about an element of an input.
enum { INPUT_USED = 1, INPUT_NEEDED = 2, INPUT_UNTRIED = 4, INPUT_IS_DATA = 8 };

// Other values for the inputs: to search with, and then fresh ones to test what was found.
enum { DRAWS = 2, ALL_DRAWS = DRAWS + 6 };

typedef struct {
    Checker *checker;
    const Problem *problem;
    const Answer *answer;
    size_t index;
    Scalar scalar;
    long double given, wanted;
    double tolerance;
    Explanation *explanation;

    Experiment recorded;
    Lineage lineage;
    bool is_indirect; // the host made it from the values that the lineage is of
    ArrayLinks links[CHECK_MAX_ARGUMENTS];
    Map by_value; // for uploads without a link
    uint8_t *flags[CHECK_MAX_ARGUMENTS];
    bool knows_inputs; // all that were used are flagged

    // For trials.h.
    Problem *trial;
    void *others[ALL_DRAWS][CHECK_MAX_ARGUMENTS];
    uint64_t reference_runs, program_runs; // that are left
} Inquest;

static inline const Argument *inquest_argument(const Inquest *inquest, int argument) {
    return &inquest->problem->call.arguments[argument];
}

static inline bool inquest_is_unset(const Inquest *inquest) {
    return argument_is_unset(inquest->answer->array,
                             inquest->recorded.attempt.actual[inquest->answer->argument],
                             inquest->index, inquest->scalar);
}

// Of the random inputs, those whose flags, of `mask`, are `flags`; of all, for an argument of -1.
static inline size_t inquest_count(const Inquest *inquest, int argument, uint8_t mask,
                                   uint8_t flags) {
    size_t count = 0;
    for (int i = 0; i < (int)inquest->problem->argument_count; i++) {
        bool is_wanted = inquest->problem->is_random[i] && (argument < 0 || argument == i);
        for (size_t k = 0; is_wanted && k < argument_elements(inquest_argument(inquest, i)); k++)
            count += (inquest->flags[i][k] & mask) == flags;
    }
    return count;
}

// ---- crossing.c: between the caller's arrays and the record ----

// Finds the lineage, and flags the inputs in it. Returns false if nothing came back for it.
bool inquest_follow(Inquest *inquest);
// Of another element that came back beside it; else an empty one.
Lineage inquest_follow_other(const Inquest *inquest, size_t index);
// For what a result held before the call, too.
InputElement inquest_input_of(const Inquest *inquest, const LineageNode *upload);
// What became of an input. Of several reads, the fate has one on `line` if there is one.
Fate inquest_fate(const Inquest *inquest, InputElement input, Following following, int line);
// The elements of one result that a fate ends in, of the element's own if it ends in that. Returns
// its argument, or -1.
int inquest_results_of(const Inquest *inquest, const Fate *fate, Indices *indices);
Telling inquest_telling(const Inquest *inquest);
void inquest_name(Text *out, const Inquest *inquest, InputElement element);
void inquest_name_all(Text *out, const Inquest *inquest, int argument, const Indices *indices);

// ---- Conclusions. Each returns false if it has seen nothing wrong. ----

// Adds a sentence to the finding. The first sets its cause, and its place unless that is NULL.
bool inquest_conclude(Inquest *inquest, FindingCause cause, const SourcePlace *place, Text *text);
SourcePlace inquest_host_place(const Inquest *inquest, uint32_t site);
void inquest_note(Inquest *inquest, const SourcePlace *place, const char *label);

bool conclude_unwritten(Inquest *inquest);
// The same for a search, whose stores go where the data leads.
bool inquest_may_be_sought(const Inquest *inquest);
bool conclude_passed_over(Inquest *inquest);
// Goes on to say where the search left off. `place` stores other elements.
bool conclude_search(Inquest *inquest, const RecordedAccesses *stores, const SourcePlace *place,
                     Text *text);
bool conclude_copy(Inquest *inquest);
bool conclude_leftover(Inquest *inquest, bool is_repeatable);
bool conclude_constant_nan(Inquest *inquest);
bool conclude_not_finite(Inquest *inquest);
bool conclude_lost_digits(Inquest *inquest);
// It also fills in the explanation's inputs.
bool conclude_inputs(Inquest *inquest);
bool conclude_weights(Inquest *inquest);
bool conclude_idle_shuffle(Inquest *inquest);
bool conclude_shared_value(Inquest *inquest);
// Goes on to say what became of one of these inputs, which do not reach the element: the one of
// which most can be said.
bool conclude_fate(Inquest *inquest, const InputElement *missing, size_t count, Text *text);
// Where no runs have shown an input to be missing: one that was lost on its way to the element.
bool conclude_lost_input(Inquest *inquest);

// The nodes that an input goes into as data: a bool for each, which the caller frees.
bool *inquest_reach(const Inquest *inquest, InputElement input);
// The read of it from the array that the host sent it to, or NULL.
const LineageNode *inquest_read_of(const Inquest *inquest, InputElement input);
