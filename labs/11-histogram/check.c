#include "speed/workload.h"

#include <stdlib.h>
#include <string.h>

enum { BINS = 256 };

static void count(const CheckJob *job) {
    const unsigned char *data = job->arguments[0].bytes;
    int *bins = job->results[1];
    for (size_t i = 0, n = job->arguments[0].columns; i < n; i++)
        bins[data[i]]++;
}

static Call of_size(int n, int least, int most) {
    return (Call){
        .function = "histogram",
        .arguments = {of_type(vector("data", ROLE_INPUT, n), TYPE_BYTE, least, most),
                      of_type(vector("bins", ROLE_RESULT, BINS), TYPE_INT, 0, 0),
                      number("n", TYPE_INT, n)},
        .compute = count,
        .is_summary = true,
        .help = "Is every byte counted exactly once, do the bins start at 0, and is each block's "
                "count added rather than stored?",
        .rules = {.own_kernels = true},
    };
}

static void try_size(Checker *checker, int n, int least, int most) {
    Call call = of_size(n, least, most);
    check_call(checker, &call);
}

static const char loads_help[] =
    "Give each thread its own elements to count, rather than its own bin to look for.";

static double loads(const CheckCounters *counters) {
    return counters->global_loads.accesses + counters->texture_fetches.accesses;
}

// MEASURE_LOADS counts words, and so only a quarter for a load of one byte. Returns whether to try
// again.
static bool count_loads(Checker *checker, int n, bool is_first_try) {
    Call call = of_size(n, 0, BINS - 1);
    call.targets[0] = (Target){"spread",
                               MEASURE_OWN,
                               4,
                               n,
                               "element",
                               .is_first_try = is_first_try,
                               .help = loads_help,
                               .formula = loads,
                               .name = "the number of loads"};
    const CallOutcome *outcome = check_call(checker, &call);
    return outcome && outcome->deserves_second_try;
}

// Returns whether to try again.
static bool measure(Checker *checker, int n, bool is_first_try) {
    Call call = of_size(n, 0, BINS - 1);
    call.targets[0] = (Target){
        "atomics",
        MEASURE_GLOBAL_ATOMICS,
        0.25,
        n,
        "element",
        .is_first_try = is_first_try,
        .help = "The whole grid queues for the same 256 counters. Let each block count in bins of "
                "its own, and give it enough elements to pay for merging them."};
    call.targets[1] = (Target){"spread", MEASURE_BUSIEST_BLOCK, 50, .is_first_try = is_first_try,
                               .help = "A block runs on one multiprocessor, and the GPU has over a "
                                       "hundred. Give each block a part of the data."};
    call.targets[2] = (Target){
        "spread", MEASURE_LOADS, 4, n, "element", .is_first_try = is_first_try, .help = loads_help};
    const CallOutcome *outcome = check_call(checker, &call);
    return outcome && outcome->deserves_second_try;
}

// The largest count that any thread or block can be asked to hold.
static void try_one_value(Checker *checker, int n) {
    unsigned char *data = malloc(n);
    Call call = of_size(n, BINS - 1, BINS - 1);
    call.arguments[0].values = data ? memset(data, BINS - 1, n) : NULL;
    call.help = "Here every byte is the same, and there are many. Can each of your counters hold "
                "all that it counts, and does the grid reach every byte?";
    check_call(checker, &call);
    free(data);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    for (const int *n = check_awkward_sizes(checker); *n; n++)
        try_size(checker, *n, 0, BINS - 1);
    // Few values: every thread wants the same bins.
    try_size(checker, 5000, 126, 129);
    // A fixed grid, or large blocks, get a second try at a size that suits them.
    if (measure(checker, (1 << 18) + check_random(checker, 1000, 9000), true))
        measure(checker, 1 << 22, false);
    if (count_loads(checker, 5000, true) && count_loads(checker, 1 << 17, true))
        count_loads(checker, 1 << 22, false);
    try_one_value(checker, 1 << 22);
    if (check_is_on_gpu(checker))
        try_size(checker, (1 << 24) + 5, 0, BINS - 1);
    try_size(checker, 1000, 0, 0); // after larger calls, whose counts must be gone
}

// The mean of three random bytes, which draws a bell.
void check_instance(Checker *checker) {
    int n = check_parameter(checker, "n", 1, 1 << 28);
    unsigned char *data = malloc(n);
    for (int i = 0; data && i < n; i++) {
        int bytes = check_random(checker, 0, 0xffffff);
        data[i] = (unsigned char)(((bytes >> 16) + (bytes >> 8 & 255) + (bytes & 255)) / 3);
    }
    Call call = of_size(n, 0, BINS - 1);
    call.arguments[0].values = data;
    check_call(checker, &call);
    free(data);
}

Workload speed_workload(int halvings) {
    return (Workload){.call = of_size(1 << (28 - halvings), 0, BINS - 1),
                      .ceiling = CEILING_CUB_HISTOGRAM,
                      .target = 0.90};
}
