// Where each element follows one input, counting says nothing. The job is then to change that value
// or to move it, so the question is which side does that.
#include "judge/origin/evidence.h"

#include <math.h>

enum { FEWEST_PATHS = 6, MOST_PATHS = 32 };

// Of the span of the values: enough for a conversion to bfloat16 on the way.
#define SLACK 0.02

// A value's four stations.
typedef enum { AT_INPUT, AT_UPLOAD, AT_RETURN, AT_RESULT, STATIONS } Station;

typedef struct {
    size_t place[STATIONS];
    double value[STATIONS]; // NaN where its type is unknown
} ValuePath;

typedef struct {
    ValuePath items[MOST_PATHS];
    size_t count;
} ValuePaths;

// ---- Finding the paths ----

static bool has_rank_bit(const void *context, int argument, size_t index, size_t rank) {
    (void)argument, (void)index;
    return rank & *(const size_t *)context;
}

static bool is_ranked(const void *context, int argument, size_t index, size_t rank) {
    (void)argument, (void)index;
    const size_t *ranks = context;
    for (size_t i = 0; i < MOST_PATHS; i++)
        if (ranks[i] == rank)
            return true;
    return false;
}

// Finds the input that each sample needs, a bit of its rank at a time.
static void find_ranks(const Evidence *evidence, const Answer *answer,
                       const ElementSamples *samples, size_t *ranks) {
    const Problem *problem = evidence->problem;
    for (size_t bit = 1; bit < experiment_random_inputs(problem); bit *= 2) {
        Problem *other = experiment_redraw(problem, has_rank_bit, &bit);
        for (size_t i = 0; i < samples->count; i++)
            if (experiment_expects_other(problem, other, answer, samples->items[i].element))
                ranks[i] |= bit;
        problem_free(other);
    }
}

static double input_value(const Problem *problem, size_t rank) {
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *input = &problem->call.arguments[i];
        size_t count = problem->is_random[i] ? argument_elements(input) : 0;
        if (rank < count)
            return input->type == TYPE_STRUCT ? NAN
                                              : (double)argument_value(input, input->values, rank);
        rank -= count;
    }
    return NAN;
}

// Taken to be of the result's type, or a real number of another width.
static double crossed_value(const Evidence *evidence, const Answer *answer, size_t position,
                            size_t width) {
    ArgumentType type = answer->array->type;
    if (type == TYPE_STRUCT)
        return NAN;
    if (type_traits(type)->is_real && width != type_traits(type)->bytes)
        type = width == sizeof(double) ? TYPE_DOUBLE : TYPE_FLOAT;
    if (width != type_traits(type)->bytes || position + width > evidence->crossings->bytes.length)
        return NAN;
    return (double)scalar_read((Scalar){.type = type}, evidence->crossings->bytes.data + position);
}

static ValuePaths find_paths(const Evidence *evidence, const Answer *answer,
                             const ElementSamples *samples) {
    size_t ranks[MOST_PATHS] = {0};
    find_ranks(evidence, answer, samples, ranks);
    Problem *confirming = experiment_redraw(evidence->problem, is_ranked, ranks);
    const void *actual = evidence->first.attempt.actual[answer->argument];
    ValuePaths paths = {0};
    for (size_t i = 0; i < samples->count; i++) {
        const ElementSample *sample = &samples->items[i];
        const Sources *sources = &sample->sources;
        size_t width = sources->input_bytes + sources->made_bytes;
        if (!width || sources->end - sources->first != width ||
            !experiment_expects_other(evidence->problem, confirming, answer, sample->element))
            continue;
        paths.items[paths.count++] =
            (ValuePath){{ranks[i], sources->first, sample->position, sample->element},
                        {input_value(evidence->problem, ranks[i]),
                         crossed_value(evidence, answer, sources->first, width),
                         crossed_value(evidence, answer, sample->position, sample->width),
                         (double)argument_value(answer->array, actual, sample->element)}};
    }
    problem_free(confirming);
    return paths;
}

// ---- What happens between two stations ----

static bool are_known(const ValuePaths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        for (Station station = 0; station < STATIONS; station++)
            if (!isfinite(paths->items[i].value[station]))
                return false;
    return true;
}

// Whether values are at most scaled and shifted, as a change of unit or of type does.
static bool only_scales(const ValuePaths *paths, Station from, Station to) {
    const ValuePath *end = paths->items + paths->count, *low = paths->items, *high = low;
    for (const ValuePath *path = paths->items; path < end; path++) {
        low = path->value[from] < low->value[from] ? path : low;
        high = path->value[from] > high->value[from] ? path : high;
    }
    double rise = high->value[to] - low->value[to], run = high->value[from] - low->value[from];
    for (const ValuePath *path = paths->items; path < end; path++) {
        double on_line = low->value[to] + rise * (path->value[from] - low->value[from]) / run;
        if (!(fabs(path->value[to] - on_line) <= SLACK * fabs(rise)))
            return false;
    }
    return true;
}

static bool keeps_values(const ValuePaths *paths, Station from, Station to) {
    for (const ValuePath *path = paths->items; path < paths->items + paths->count; path++)
        if (path->value[from] != path->value[to])
            return false;
    return true;
}

static bool keeps_order(const ValuePaths *paths, Station from, Station to, bool is_reversed) {
    const ValuePath *end = paths->items + paths->count;
    for (const ValuePath *a = paths->items; a < end; a++)
        for (const ValuePath *b = paths->items; b < end; b++)
            if (a->place[from] < b->place[from] && a->place[to] != b->place[to] &&
                (a->place[to] > b->place[to]) != is_reversed)
                return false;
    return true;
}

static Origin accuse(const ValuePaths *paths, bool is_before_upload, const char *reason) {
    const size_t *places = paths->items[0].place;
    return is_before_upload ? origin_before_upload(places[AT_RESULT], places[AT_UPLOAD], reason)
                            : origin_after_return(places[AT_RESULT], reason);
}

static Origin check_moving(const ValuePaths *paths) {
    bool is_uploaded_in_order = keeps_order(paths, AT_INPUT, AT_UPLOAD, false);
    if (keeps_order(paths, AT_INPUT, AT_RESULT, false) ||
        (is_uploaded_in_order && keeps_order(paths, AT_RETURN, AT_RESULT, false)))
        return (Origin){0};
    if (keeps_order(paths, AT_UPLOAD, AT_RETURN, false))
        return accuse(paths, !is_uploaded_in_order,
                      "the kernels leave the values in their order, and the host rearranges them");
    if (keeps_order(paths, AT_UPLOAD, AT_RETURN, true) &&
        !keeps_order(paths, AT_INPUT, AT_RESULT, true))
        return accuse(paths, !is_uploaded_in_order,
                      "the kernels only reverse the values, and the host rearranges them");
    return origin_unknown("the host rearranges the values too");
}

static Origin check_changing(const ValuePaths *paths) {
    bool job_only_scales = only_scales(paths, AT_INPUT, AT_RESULT);
    if (job_only_scales ? keeps_values(paths, AT_UPLOAD, AT_RETURN)
                        : only_scales(paths, AT_UPLOAD, AT_RETURN))
        return accuse(paths, !keeps_values(paths, AT_INPUT, AT_UPLOAD),
                      job_only_scales
                          ? "the kernels give each value back as they got it"
                          : "the kernels at most scale each value, which is not the job");
    if (only_scales(paths, AT_INPUT, AT_UPLOAD) && only_scales(paths, AT_RETURN, AT_RESULT))
        return (Origin){0};
    return origin_unknown("the host does more to each value than convert or scale it");
}

Origin origin_of_one_input_each(const Evidence *evidence, const Answer *answer,
                                const ElementSamples *samples) {
    LIST_FOR_EACH (sample, samples)
        if (__builtin_popcount(sample->needs) != 1)
            return (Origin){0};
    ValuePaths paths = find_paths(evidence, answer, samples);
    if (paths.count < FEWEST_PATHS)
        return (Origin){0};
    if (keeps_values(&paths, AT_INPUT, AT_RESULT))
        return check_moving(&paths);
    return are_known(&paths) ? check_changing(&paths) : (Origin){0};
}
