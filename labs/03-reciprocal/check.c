#include "speed/workload.h"

#include <math.h>
#include <string.h>

enum { CLASSIC_SIZE = 65530, PAST_16_BITS = 66000, PROBE_SIZE = 8 };

static void invert(const CheckJob *job) {
    const float *in = job->arguments[0].floats;
    float *out = job->results[1];
    for (size_t i = job->from; i < job->to; i++)
        out[i] = 1 / in[i];
}

// `values` is NULL for random ones.
static Call reciprocal(const char *function, int n, const float *values) {
    Argument in = with_values(vector("in", ROLE_INPUT, n), values);
    in.least = 0.01;
    // Division is exact to 6e-8. The margin lets fast approximations such as __fdividef pass.
    Argument out = vector("out", ROLE_RESULT, n);
    out.tolerance.relative = 1e-5;
    return (Call){
        .function = function,
        .arguments = {in, out, number("n", TYPE_INT, n)},
        .compute = invert,
        .is_for_cpu = strcmp(function, "reciprocal_cpu") == 0,
        .rules = {.grid = GRID_FITS_VECTOR,
                  .spare_blocks_per_multiprocessor = 32,
                  .most_elements_per_thread = 32},
    };
}

static void try_size(Checker *checker, const char *function, int n, const float *values) {
    Call call = reciprocal(function, n, values);
    check_call(checker, &call);
}

static void try_classic(Checker *checker) {
    float classic[CLASSIC_SIZE];
    for (int i = 0; i < CLASSIC_SIZE; i++)
        classic[i] = 0.5f * (float)(i + 1);
    try_size(checker, "reciprocal_gpu", CLASSIC_SIZE, classic);
}

static void try_unusual_values(Checker *checker, const char *function) {
    const float in[] = {1e-6f, -1e-6f, 1e6f, -1e6f, 1, -1};
    Call call = reciprocal(function, 6, in);
    call.may_use_cpu = true;
    call.help = "This call has tiny and huge values, and follows a larger one. No input is 0, so "
                "none needs special care. Is anything kept from an earlier call?";
    check_call(checker, &call);
}

// What a failed probe points to in verify.
typedef enum { LOOP, BOUND, TEST, INDEX, ENDING } Suspect;

typedef struct {
    const char *when, *help;
    Suspect suspect;
    int n, answer;
    float tolerance, expected[PROBE_SIZE], actual[PROBE_SIZE];
} Probe;

// No probe is so near the tolerance that float and double could disagree.
// clang-format off
static const Probe probes[] = {
    {"actual[1] is 2.5 and expected[1] is 2", 
     "Compare the elements one by one, and return the index of the first that is too far off.",
     INDEX, 3, 1, 0.01f, {1, 2, 3}, {1, 2.5f, 3}},
    {"the arrays are equal", "-1 means that every element agrees.",
     ENDING, 3, -1, 0.01f, {1, 2, 3}, {1, 2, 3}},
    {"actual[2] is 2 and expected[2] is 3", "Too small is as wrong as too large.",
     TEST, 4, 2, 0.01f, {1, 2, 3, 4}, {1, 2, 2, 4}},
    {"only the first element differs", "Does the loop visit every element?",
     LOOP, 3, 0, 0.01f, {1, 2, 3}, {2, 2, 3}},
    {"only the last of 3 elements differs", "Does the loop visit every element?",
     LOOP, 3, 2, 0.01f, {1, 2, 3}, {1, 2, 4}},
    {"elements 1 and 3 differ", "Return the first mismatch.",
     INDEX, 5, 1, 0.01f, {1, 2, 3, 4, 5}, {1, 3, 3, 9, 5}},
    {"actual[0] is 1005 and expected[0] is 1000", "The tolerance is a share of the expected value.",
     BOUND, 1, -1, 0.01f, {1000}, {1005}},
    {"actual[0] is 2e-9 and expected[0] is 1e-9", "The tolerance is a share of the expected value.",
     BOUND, 1, 0, 0.01f, {1e-9f}, {2e-9f}},
    {"actual[0] is -100.5 and expected[0] is -100", "What does a negative value do to your bound?",
     BOUND, 1, -1, 0.01f, {-100}, {-100.5f}},
    {"actual[0] is -2 and expected[0] is 2", "Take the difference first, and then its size.",
     TEST, 1, 0, 0.01f, {2}, {-2}},
    {"actual[1] is -3 and expected[1] is -2", "What does a negative value do to your bound?",
     BOUND, 2, 1, 0.01f, {1, -2}, {1, -3}},
    {"actual[0] is 1.8 and expected[0] is 1", "The bound comes from the expected value alone.",
     BOUND, 1, 0, 0.5f, {1}, {1.8f}},
    {"actual[0] is 0.6 and expected[0] is 1", "The bound comes from the expected value alone.",
     BOUND, 1, -1, 0.5f, {1}, {0.6f}},
    {"the arrays are equal and hold a 0", "A difference equal to the bound is allowed, even 0.",
     TEST, 2, -1, 0.01f, {1, 0}, {1, 0}},
    {"actual[1] is 0.001 and expected[1] is 0", "Around 0, the bound is 0.",
     TEST, 2, 1, 0.01f, {1, 0}, {1, 0.001f}},
    {"the arrays are equal", "A difference equal to the bound is allowed, even 0.",
     TEST, 2, -1, 0, {1, 2}, {1, 2}},
    {"actual[0] is 1.0001 and expected[0] is 1", "Use the tolerance that you are given.",
     BOUND, 1, 0, 1e-6f, {1}, {1.0001f}},
    {"elements 1 and 2 have changed places", "Errors cancel in a sum. Compare element by element.",
     TEST, 4, 1, 0.01f, {1, 2, 3, 4}, {1, 3, 2, 4}},
    {"actual[1] is NaN", "Every comparison with a NaN is false. Ask whether the values agree, not "
     "whether they differ.", TEST, 3, 1, 0.01f, {1, 2, 3}, {1, NAN, 3}},
    {"expected[1] is NaN", "Every comparison with a NaN is false, whichever side it is on.",
     TEST, 2, 1, 0.01f, {1, NAN}, {1, 2}},
    {"both arrays hold a NaN at 0", "A NaN agrees with nothing, not even with a NaN.",
     TEST, 1, 0, 0.01f, {NAN}, {NAN}},
    {"actual[0] is infinite", "An infinite difference is outside every bound.",
     TEST, 1, 0, 0.01f, {1}, {INFINITY}},
};
// clang-format on

static int line_of(Checker *checker, Suspect suspect, double returned) {
    enum { N = 2, TOLERANCE = 3 }; // verify's parameters
    LineKind kind = suspect == LOOP || suspect == BOUND ? LINE_USING
                    : suspect == ENDING                 ? LINE_OF_LAST_RETURN
                    : suspect == INDEX && returned > 0  ? LINE_OF_FIRST_RETURN
                                                        : LINE_TESTING;
    return check_line(checker, "verify", kind, suspect == LOOP ? N : TOLERANCE);
}

static void try_verify(Checker *checker, const Probe *probe, const float *expected,
                       const float *actual) {
    const CallOutcome *outcome = check_call(
        checker,
        &(Call){.function = "verify",
                .arguments = {with_values(vector("expected", ROLE_INPUT, probe->n), expected),
                              with_values(vector("actual", ROLE_INPUT, probe->n), actual),
                              number("n", TYPE_INT, probe->n),
                              number("tolerance", TYPE_FLOAT, probe->tolerance)},
                .is_for_cpu = true});
    if (outcome && outcome->returned != probe->answer)
        check_fail(checker, "wrong-result", line_of(checker, probe->suspect, outcome->returned),
                   probe->help, "verify returns %.0f instead of %d when %s, with tolerance %g.",
                   outcome->returned, probe->answer, probe->when, probe->tolerance);
}

static void try_long_verify(Checker *checker) {
    float expected[PAST_16_BITS], actual[PAST_16_BITS];
    for (int i = 0; i < PAST_16_BITS; i++)
        expected[i] = actual[i] = 2.0f / (float)(i + 1);
    Probe probe = {.when = "66,000 elements are equal",
                   .help = "Compare every element, each by itself.",
                   .suspect = LOOP,
                   .n = PAST_16_BITS,
                   .answer = -1,
                   .tolerance = 1e-5f};
    try_verify(checker, &probe, expected, actual);
    probe.when = "one of 66,000 elements is 1% off";
    probe.answer = check_random(checker, 1 << 16, PAST_16_BITS - 1);
    actual[probe.answer] *= 1.01f;
    try_verify(checker, &probe, expected, actual);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    for (const int *n = check_awkward_sizes(checker); *n; n++)
        try_size(checker, "reciprocal_gpu", *n, NULL);
    try_classic(checker);
    try_size(checker, "reciprocal_gpu", 1 << 20, NULL);
    if (check_is_on_gpu(checker))
        try_size(checker, "reciprocal_gpu", (1 << 23) + 5, NULL);
    try_unusual_values(checker, "reciprocal_gpu");

    check_begin(checker, "cpu");
    const int sizes[] = {1, 2, 3, 7, 257, 257, PAST_16_BITS};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        try_size(checker, "reciprocal_cpu", sizes[i], NULL);
    try_unusual_values(checker, "reciprocal_cpu");

    check_begin(checker, "verify");
    for (const Probe *probe = probes; probe < probes + sizeof probes / sizeof *probes; probe++)
        try_verify(checker, probe, probe->expected, probe->actual);
    try_long_verify(checker);

    check_begin(checker, "errors");
    Call call = reciprocal("reciprocal_gpu", 1000, NULL);
    check_error_handling(checker, &call);
}

void check_instance(Checker *checker) {
    try_size(checker, "reciprocal_gpu", check_parameter(checker, "n", 1, 1 << 28), NULL);
}

Workload speed_workload(int halvings) {
    return (Workload){.call = reciprocal("reciprocal_gpu", 1 << (28 - halvings), NULL),
                      .is_divisible = true,
                      .ceiling = CEILING_COPY,
                      .target = 0.95};
}
