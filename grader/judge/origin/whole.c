// What can be said of a result as a whole.
#include "judge/origin/evidence.h"

#include <string.h>

enum {
    FEWEST_SAMPLED = 8,   // elements; a smaller result is like a summary, which the host may finish
    SHORTEST_ANSWER = 64, // bytes that are not uploaded by chance
    FEWEST_VARYING = 12,  // of those bytes; a start position or two may follow the inputs
    LARGE_SUMMARY = 1 << 17, // inputs: no grid has so many threads that each may return a sum
    FEWEST_SUMMED = 300,
    FEWEST_PACKED_VALUES = 16,
};

static bool is_taken_whole(const Evidence *evidence, const Answer *answer) {
    return evidence->problem->call.is_summary || answer->array->judge ||
           argument_elements(answer->array) < FEWEST_SAMPLED;
}

// ---- Does it come from the device at all? ----

// A kernel need not store a zero that is there already, nor an input that stays as it is.
static bool may_be_left_alone(const Evidence *evidence, const Answer *answer, size_t index) {
    const Problem *problem = evidence->problem;
    const void *actual = evidence->first.attempt.actual[answer->argument];
    const void *element = argument_element(answer->array, actual, index);
    size_t size = argument_element_bytes(answer->array);
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *input = &problem->call.arguments[i];
        if (argument_is_input(input) && input->type == answer->array->type &&
            argument_element_bytes(input) == size && index < argument_elements(input) &&
            memcmp(argument_element(input, input->values, index), element, size) == 0)
            return true;
    }
    return argument_value(answer->array, actual, index) == 0;
}

static bool takes_work(const Evidence *evidence, const Answer *answer, size_t index) {
    bool varies = !experiment_random_inputs(evidence->problem) ||
                  experiment_changes_element(&evidence->first, &evidence->redrawn, answer, index);
    return varies && !may_be_left_alone(evidence, answer, index);
}

// The first element that takes work and is the same whatever the device returns, or SIZE_MAX. Of a
// result that is taken whole, all must be.
static size_t find_unmoved(const Evidence *evidence, const Answer *answer,
                           const Experiment *swapped) {
    size_t found = SIZE_MAX;
    for (size_t i = argument_elements(answer->array); i-- > 0;) {
        bool moves =
            experiment_changes_element(&evidence->first, &evidence->scrambled, answer, i) ||
            (swapped && experiment_changes_element(&evidence->first, swapped, answer, i));
        if (moves && is_taken_whole(evidence, answer))
            return SIZE_MAX;
        found = !moves && takes_work(evidence, answer, i) ? i : found;
    }
    return found;
}

// A host that only compares a returned value with something may get the same answer from a
// scrambled one. It cannot from the one that gave another result.
static Origin check_return(const Evidence *evidence, const Answer *answer) {
    if (!evidence->scrambled.has_returned || find_unmoved(evidence, answer, NULL) == SIZE_MAX)
        return (Origin){0};
    Experiment swapped = evidence_swap_returns(evidence);
    bool is_telling = swapped.has_returned && experiment_random_inputs(evidence->problem);
    size_t element = is_telling ? find_unmoved(evidence, answer, &swapped) : SIZE_MAX;
    experiment_free(&swapped);
    if (!is_telling)
        return origin_unknown("some of it does not seem to follow what the GPU gives back");
    if (element == SIZE_MAX)
        return (Origin){0};
    if (evidence_host_complains(evidence))
        return origin_unknown("the host replaces values from the GPU that it finds wrong");
    return origin_after_return(element, "it stays the same whatever the GPU gives back");
}

// ---- What goes into it? ----

static Sources sources_of(const Evidence *evidence, const Answer *answer, Following following) {
    uint8_t *marks = marks_new(&evidence->first.attempt);
    marks_reach_result(marks, &evidence->first.attempt, answer);
    return evidence_sources(evidence, marks, following);
}

// The position of the finished result among the uploads that are only moved into it, or SIZE_MAX.
static size_t find_uploaded_answer(const Evidence *evidence, const Answer *answer) {
    const Attempt *attempt = &evidence->first.attempt;
    size_t size = argument_bytes(answer->array), position = SIZE_MAX;
    uint8_t *marks = NULL;
    LIST_FOR_EACH (crossing, &evidence->crossings->list) {
        const uint8_t *bytes = crossing_bytes(evidence->crossings, crossing);
        const uint8_t *found =
            crossing->kind == CROSSING_RETURN || size < SHORTEST_ANSWER
                ? NULL
                : memmem(bytes, crossing->size, attempt->actual[answer->argument], size);
        if (!found)
            continue;
        if (!marks) {
            marks_reach_result(marks = marks_new(attempt), attempt, answer);
            record_trace_back(attempt->record, marks, (Tracing){.following = FOLLOW_COPIES});
        }
        size_t start = crossing->position + (size_t)(found - bytes), moved = 0;
        for (size_t i = start; i < start + size; i++)
            moved += marks[i] & MARK_REACHED && !(evidence->kinds[i] & ~BYTE_VARIES);
        position = moved == size ? start : position;
    }
    free(marks);
    return position;
}

// Start values that the host sets, such as "not reached yet", are sometimes the right result too.
static Origin judge_uploaded_answer(const Evidence *evidence, const Answer *answer, size_t start) {
    size_t varying = 0;
    for (size_t i = 0; i < argument_bytes(answer->array); i++)
        varying += evidence->kinds[start + i] == BYTE_VARIES;
    return varying >= FEWEST_VARYING
               ? origin_before_upload(SIZE_MAX, start, "it is uploaded as it is, and only moved")
               : origin_unknown("it equals values that the host uploads");
}

// The host may finish a summary, but the GPU must take in the input and give back less. Of a sum,
// every input can be followed to the end; of a maximum, only those that met the winner.
static Origin check_finished_summary(const Evidence *evidence, const Answer *answer,
                                     Sources sources) {
    const Argument *input = evidence->problem->call.arguments;
    size_t count = argument_elements(input), size = argument_bytes(input);
    uint64_t loaded = evidence->first.loaded_bytes;
    bool returns_all = count >= FEWEST_SUMMED && evidence_count_returned(evidence) >= count;
    if (returns_all && count >= LARGE_SUMMARY && evidence_host_uses_all(evidence, answer))
        return origin_after_return(SIZE_MAX, "the GPU gives back a value for every input, and the "
                                             "host combines them all");
    if (!sources.made_bytes && 2 * loaded < size && 2 * sources.input_bytes < size)
        return origin_after_return(SIZE_MAX, "the kernels read less than half of the input");
    if (returns_all)
        return origin_unknown("the GPU gives back a value for every input");
    uint64_t followed = answer_is_real(answer) ? sources.input_bytes : loaded;
    if (!sources.made_bytes && count >= LARGE_SUMMARY / 16 && 10 * followed < 9 * size)
        return origin_unknown(
            "not all of the input could be followed into what the GPU gives back");
    return (Origin){0};
}

static bool sends_any_input(const Evidence *evidence) {
    for (size_t i = 0; i < evidence->crossings->bytes.length; i++)
        if (evidence->kinds[i] & BYTE_IS_INPUT || evidence->kinds[i] == BYTE_VARIES)
            return true;
    return false;
}

// Several flags or digits that share a byte look like a sum of them.
static bool may_pack_inputs(const Problem *problem) {
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *input = &problem->call.arguments[i];
        if (problem->is_random[i] && input->type != TYPE_STRUCT &&
            !type_traits(input->type)->is_real && input->most - input->least < FEWEST_PACKED_VALUES)
            return true;
    }
    return false;
}

// A host that centres or scales the inputs mixes them too, but it leaves as many values, and they
// all follow the same few inputs besides their own.
static Origin check_mixed_whole(const Evidence *evidence, const Answer *answer) {
    Sources sources = sources_of(evidence, answer, FOLLOW_DATA);
    size_t used = sources.input_bytes + sources.made_bytes;
    bool are_all_mixed = !sources.input_bytes && 16 * sources.mixed_bytes >= sources.made_bytes;
    bool are_few = 4 * used < problem_input_bytes(evidence->problem) &&
                   (are_all_mixed || evidence->problem->call.is_summary);
    if (sources.mixed_bytes && (are_few || (are_all_mixed && sources.avoided_groups == UINT8_MAX)))
        return origin_before_upload(SIZE_MAX, sources.first_mixed,
                                    "the kernels make it from uploaded values, into which the host "
                                    "has already combined the inputs");
    return (Origin){0};
}

static bool has_varying_element(const Evidence *evidence, const Answer *answer) {
    for (size_t i = 0; i < argument_elements(answer->array); i++)
        if (takes_work(evidence, answer, i))
            return true;
    return false;
}

// The cases that the record alone cannot clear.
static Origin look_closer(Evidence *evidence, const Answer *answer, const ArrayLinks *links) {
    evidence_find_groups(evidence);
    Origin origin = {0};
    if (record_has_flow(evidence->first.attempt.record))
        origin = is_taken_whole(evidence, answer) ? check_mixed_whole(evidence, answer)
                                                  : origin_of_elements(evidence, answer, links);
    bool is_doubtful = origin.is_before_launch ? may_pack_inputs(evidence->problem) : !origin.kind;
    if (is_doubtful && sources_of(evidence, answer, FOLLOW_CONTROL).mixed_bytes)
        return origin_unknown("the kernels use values that the host has made from several inputs");
    return origin;
}

static Origin check_sources(Evidence *evidence, const Answer *answer, const ArrayLinks *links) {
    bool has_flow = record_has_flow(evidence->first.attempt.record);
    size_t uploaded = has_flow ? find_uploaded_answer(evidence, answer) : SIZE_MAX;
    if (uploaded != SIZE_MAX)
        return judge_uploaded_answer(evidence, answer, uploaded);

    Sources sources = sources_of(evidence, answer, FOLLOW_CONTROL);
    bool is_whole = is_taken_whole(evidence, answer);
    Origin origin = {0};
    if (has_flow && evidence->problem->call.is_summary && (!links->count || sources.unsteady_bytes))
        origin = check_finished_summary(evidence, answer, sources);
    if (!origin.kind && (sources.made_bytes || (!links->count && !is_whole)))
        origin = look_closer(evidence, answer, links);
    if (origin.kind)
        return origin;
    if (answer->array->judge && !links->count && !evidence->problem->call.is_summary)
        return origin_unknown(
            "the host makes it from what the GPU gives back, rather than copy it");
    if (!sources.input_bytes && !sources.made_bytes)
        return origin_unknown("no input could be followed into it");
    if (!is_whole && 2 * sources.unsteady_bytes >= argument_bytes(answer->array))
        return origin_unknown("the host works on many values between the kernels");
    return origin;
}

Origin origin_of_result(Evidence *evidence, const Answer *answer) {
    const Problem *problem = evidence->problem;
    // A result may stay the same by chance, as for a search that fails.
    if (!has_varying_element(evidence, answer))
        return problem->call.is_summary && problem->is_random[0] && !sends_any_input(evidence) &&
                       !evidence->crossings->is_truncated
                   ? origin_after_return(SIZE_MAX, "the input never reaches the GPU")
                   : (Origin){0};
    Origin origin = check_return(evidence, answer);
    if (origin.kind)
        return origin;
    if (evidence->crossings->is_truncated)
        return origin_unknown("too much memory crosses between the host and the GPU to follow");
    ArrayLinks links = links_to_result(&evidence->first.attempt, answer);
    origin = check_sources(evidence, answer, &links);
    LIST_FREE(&links);
    return origin;
}
