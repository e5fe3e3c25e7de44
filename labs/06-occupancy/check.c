#include "grade/check.h"

static void saxpy(const CheckJob *job) {
    const float a = job->arguments[0].floats[0], *x = job->arguments[1].floats;
    float *y = job->results[2];
    for (size_t i = job->from; i < job->to; i++)
        y[i] += a * x[i];
}

static Call of_size(Checker *checker, int n) {
    double a = check_random(checker, 20, 63) / 64.0;
    // Two roundings cost at most 1.2e-7 of the terms' sizes. The margin lets other precisions pass.
    Argument y = vector("y", ROLE_INPUT_AND_RESULT, n);
    y.tolerance.of_terms = 1e-6;
    return (Call){
        .function = "saxpy",
        .arguments = {number("a", TYPE_FLOAT, a), vector("x", ROLE_INPUT, n), y,
                      number("n", TYPE_INT, n)},
        .compute = saxpy,
        .rules = {.own_kernels = true},
    };
}

static void try_size(Checker *checker, int n) {
    Call call = of_size(checker, n);
    check_call(checker, &call);
}

// Returns whether to try again.
static bool measure(Checker *checker, const char *device, int n, bool is_first_try) {
    Call call = of_size(checker, n);
    call.device = device;
    call.targets[0] = (Target){
        "occupancy", MEASURE_OCCUPANCY, 90, .is_first_try = is_first_try,
        .help = "No one block size suits every device. Ask the runtime how many blocks of each "
                "size fit, and launch enough of them for all multiprocessors."};
    const CallOutcome *outcome = check_call(checker, &call);
    return outcome && outcome->deserves_second_try;
}

static void try_unusual_values(Checker *checker, float a) {
    const float x[] = {0, 2.5f, 1e-6f, -1e6f, 7.25f}, y[] = {-3.5f, 0, 1e-6f, 1e6f, 0.1f};
    Call call = of_size(checker, 5);
    call.arguments[0].number = a;
    call.arguments[1].values = x;
    call.arguments[2].values = y;
    call.may_use_cpu = true;
    call.help = "This call has zeros, tiny and huge values, and follows a larger one. Does your "
                "code treat any value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

// Past 4,096 blocks on the device whose blocks are smallest: a capped grid must loop.
static void try_many_blocks(Checker *checker) {
    Call call = of_size(checker, (1 << 19) + 5);
    call.device = "narrow";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    for (const int *n = check_awkward_sizes(checker); *n && *n < 10000; n++)
        try_size(checker, *n);
    if (check_is_on_gpu(checker))
        try_size(checker, (1 << 23) + 5);
    const float factors[] = {0, 1, -2.7f, 1e-6f, 1e6f};
    for (size_t i = 0; i < sizeof factors / sizeof *factors; i++)
        try_unusual_values(checker, factors[i]);

    // A first size fills the device with one element a thread, and the others with 4 and 16.
    check_begin(checker, "launch");
    static const struct {
        const char *device;
        int threads;
    } devices[] = {{"wide", 16 * 1536},
                   {"narrow", 16 * 1024},
                   {"sm75", 40 * 1024},
                   {"sm86", 82 * 1536},
                   {"sm80", 108 * 2048}};
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++) {
        int n = devices[i].threads + check_random(checker, 1, 999);
        if (measure(checker, devices[i].device, n, true) &&
            measure(checker, devices[i].device, 4 * n, true))
            measure(checker, devices[i].device, 16 * n, false);
    }
    try_many_blocks(checker);
}

void check_instance(Checker *checker) {
    try_size(checker, check_parameter(checker, "n", 1, 1 << 28));
}
