#include "speed/workload.h"

static void add_up(const CheckJob *job) {
    const Argument *in = &job->arguments[0];
    float sum = 0;
    for (size_t i = 0; i < in->columns; i++)
        sum += in->floats[i];
    *(float *)job->results[1] = sum;
}

// The inputs are multiples of 1/16 with mixed signs, so every partial sum is a float, and every
// order of adding gives the exact total. The tolerance is far below the smallest input.
static Call of_size(int n) {
    Argument in = vector("in", ROLE_INPUT, n), sum = vector("sum", ROLE_RESULT, 1);
    in.step = 1.0 / 16;
    sum.tolerance.absolute = 0.01;
    return (Call){
        .function = "reduce_sum",
        .arguments = {in, sum, number("n", TYPE_INT, n)},
        .compute = add_up,
        .is_summary = true,
        .help = "Follow a small array through each round by hand. Does the total start at 0 in "
                "every call? Is every element added exactly "
                "once, and what does a thread without one contribute?",
        .may_use_cpu = n <= 1025, // as few as the partial sums that may be left to it
        .rules = {.own_kernels = true},
    };
}

static void try_size(Checker *checker, int n) {
    Call call = of_size(n);
    check_call(checker, &call);
}

// Returns whether to try again.
static bool measure(Checker *checker, int n, bool is_first_try) {
    Call call = of_size(n);
    call.targets[0] = (Target){
        "atomics",
        MEASURE_GLOBAL_ATOMICS,
        0.05,
        n,
        "element",
        .counts_spare_threads = true,
        .is_first_try = is_first_try,
        .help = "Atomics on one address take their turns, one after another. Let a block or a warp "
                "add up its own values first."};
    call.targets[1] = (Target){
        "divergence",
        MEASURE_DIVERGENT_BRANCHES,
        4,
        n / 32.0,
        "32 elements",
        .counts_spare_threads = true,
        .is_first_try = is_first_try,
        .help = "A warp whose threads disagree runs with some of them idle. Give each round's work "
                "to consecutive threads, so that whole warps work or rest. Within one warp, "
                "shuffles need no branch."};
    call.targets[2] = (Target){"spread", MEASURE_BUSIEST_BLOCK, 50, .is_first_try = is_first_try,
                               .help = "A block runs on one multiprocessor, and the GPU has over a "
                                       "hundred. Give each block a part of the array."};
    call.targets[3] = (Target){
        "spread",
        MEASURE_DOWNLOADS,
        0.05,
        n,
        "element",
        .counts_spare_threads = true,
        .is_first_try = is_first_try,
        .help =
            "The CPU may add up a few partial sums, but the GPU should do nearly all the work."};
    const CallOutcome *outcome = check_call(checker, &call);
    return outcome && outcome->deserves_second_try;
}

// Of one sign. Up to a total of 2^20, multiples of 1/16 still add exactly.
static void try_values(Checker *checker, double least, double most, const char *help) {
    Call call = of_size(1000);
    call.arguments[0].least = least;
    call.arguments[0].most = most;
    call.arguments[0].any_sign = false;
    call.help = help;
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    for (const int *n = check_awkward_sizes(checker); *n; n++)
        try_size(checker, *n);
    // Past 1024 blocks of 256, where a capped grid must loop. Large blocks and fixed grids get a
    // second try.
    if (measure(checker, (1 << 18) + check_random(checker, 1000, 9000), true))
        measure(checker, 1 << 21, false);
    else
        try_size(checker, 1 << 21); // past two levels of blocks of 1,024
    if (check_is_on_gpu(checker))
        try_size(checker, (1 << 23) + 5);
    try_values(checker, 0, 0.125,
               "This call has many zeros, and follows a larger one. Does your code treat 0 "
               "specially, or add up anything that an earlier call left?");
    const char *help = "These inputs are large, and of one sign. Is every partial sum a float?";
    try_values(checker, 900, 1000, help);
    try_values(checker, -1000, -900, help);
}

void check_instance(Checker *checker) {
    try_size(checker, check_parameter(checker, "n", 1, 1 << 28));
}

Workload speed_workload(int halvings) {
    // With only 1 and -1, every partial sum is exact even at this size.
    Call call = of_size(1 << (28 - halvings));
    call.arguments[0].least = call.arguments[0].most = 1;
    call.arguments[0].step = 0;
    return (Workload){.call = call, .ceiling = CEILING_CUB_SUM, .target = 0.97};
}
