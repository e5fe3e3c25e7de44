#include "speed/workload.h"

// Whole numbers of mixed signs: no sum overflows, and the tolerance is 0.
static void scan(const CheckJob *job) {
    const int *in = job->arguments[0].ints;
    int *out = job->results[1], sum = 0;
    for (size_t i = 0; i < job->to; i++)
        out[i] = sum += in[i];
}

static void exclusive(const CheckJob *job) {
    int *out = job->results[1];
    for (size_t i = 1; i < job->to; i++)
        out[i] = out[i - 1] + job->arguments[0].ints[i - 1];
}

static const LookAlike look_alikes[] = {{.compute = exclusive,
                                         .observation = "Each total lacks its own element.",
                                         .help = "This scan is inclusive: out[0] is in[0]."},
                                        {0}};

static Call of_size(int n) {
    return (Call){
        .function = "scan",
        .arguments = {of_type(vector("in", ROLE_INPUT, n), TYPE_INT, 1, 1000),
                      of_type(vector("out", ROLE_RESULT, n), TYPE_INT, 0, 0),
                      number("n", TYPE_INT, n)},
        .compute = scan,
        .look_alikes = look_alikes,
        .help = "Where does the first wrong element lie? At the start of the second block, the "
                "first block's total was not added. Later, the blocks' totals were not all added "
                "up themselves.",
        .rules = {.own_kernels = true},
        // Up to the size where work is measured, a quadratic algorithm has time to finish.
        .steps = n < 13000 ? (uint64_t)n * n / 256 : 0,
    };
}

static void try_size(Checker *checker, int n) {
    Call call = of_size(n);
    check_call(checker, &call);
}

// Returns whether to try again.
static bool try_work(Checker *checker, int n, bool is_first_try) {
    Call call = of_size(n);
    call.targets[0] = (Target){
        "work",
        MEASURE_GLOBAL_ACCESSES,
        12,
        n,
        "element",
        .is_first_try = is_first_try,
        .help = "Go over global memory a fixed number of times, whatever n is. What can a block "
                "work out alone, and what is the one number that it needs from those before it?"};
    call.targets[1] = (Target){
        "work",
        MEASURE_SHARED_ACCESSES,
        64,
        n,
        "element",
        .is_first_try = is_first_try,
        .help = "Build on the sums that other threads have made, rather than adding up all "
                "earlier elements in each thread."};
    if (n > 10000)
        call.targets[2] = (Target){"spread", MEASURE_FINISHED_ON_CPU, 10,
                                   .help = "Let a kernel add each block's offset to its elements."};
    const CallOutcome *outcome = check_call(checker, &call);
    return outcome && outcome->deserves_second_try;
}

// It starts small, so that a quadratic algorithm gets this finding and not a time-out. A fixed
// grid's cost falls from one size to the next, which earns it a larger one.
static void measure_work(Checker *checker) {
    int n = check_random(checker, 12000, 12287);
    try_work(checker, n / 2 | 1, true);
    while (try_work(checker, n, n < 1 << 19))
        n *= 4;
}

static void measure_spread(Checker *checker, int n) {
    Call call = of_size(n);
    call.arguments[0].least = 900; // totals reach 10^9
    call.arguments[0].any_sign = false;
    call.targets[0] = (Target){"spread", MEASURE_BUSIEST_BLOCK, 50,
                               .help = "A block runs on one multiprocessor, and the GPU has over a "
                                       "hundred. Give each block a part of the array."};
    check_call(checker, &call);
}

// Totals far past 2^24, where a float no longer holds every whole number.
static void try_large_totals(Checker *checker, int n) {
    Call call = of_size(n);
    call.arguments[0] = of_type(call.arguments[0], TYPE_INT, -1000, -900);
    call.arguments[0].any_sign = false;
    call.help =
        "If the first wrong total is only a little off, it was rounded: a float holds whole "
        "numbers only up to 2^24. Otherwise, were all the blocks' totals added up "
        "themselves, however many there are?";
    check_call(checker, &call);
}

// Totals of 0 and -1, which must not be taken for "not there yet".
static void try_zeros(Checker *checker) {
    const int in[4100] = {-1};
    Call call = of_size(4100);
    call.arguments[0].values = in;
    call.may_use_cpu = true;
    call.help =
        "This call is -1 and then zeros, and follows a larger one. Does your code treat any "
        "value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    for (const int *n = check_awkward_sizes(checker); *n && *n < 2000; n++)
        try_size(checker, *n);
    measure_work(checker);
    // Past what two levels of blocks of 256, and then of 1024, can do.
    try_large_totals(checker, (1 << 16) + check_random(checker, 1000, 9000));
    measure_spread(checker, (1 << 20) + 2049);
    if (check_is_on_gpu(checker))
        try_size(checker, (1 << 24) + 5);
    try_zeros(checker);
}

void check_instance(Checker *checker) {
    try_size(checker, check_parameter(checker, "n", 1, 1 << 28));
}

Workload speed_workload(int halvings) {
    Call call = of_size(1 << (28 - halvings));
    call.arguments[0].most = 7; // no sum can overflow
    return (Workload){.call = call, .ceiling = CEILING_CUB_SCAN, .target = 0.85};
}
