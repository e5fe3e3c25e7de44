#include "speed/workload.h"

static void multiply(const CheckJob *job) {
    const float *y = job->arguments[1].floats;
    float *x = job->results[0];
    for (size_t i = job->from; i < job->to; i++)
        x[i] *= y[i];
}

static Call of_shape(int n, int blocks, int threads) {
    // Rounding one product costs at most 6e-8 of it. The margin lets other precisions pass.
    Argument x = vector("x", ROLE_INPUT_AND_RESULT, n);
    x.tolerance.relative = 1e-6;
    return (Call){
        .function = "scale",
        .arguments = {x, vector("y", ROLE_INPUT, n), number("n", TYPE_SIZE, n),
                      number("blocks", TYPE_INT, blocks),
                      number("threads_per_block", TYPE_INT, threads)},
        .compute = multiply,
        .rules = {.blocks = blocks,
                  .threads_per_block = threads,
                  .one_launch = true,
                  .strides_by_grid = true},
    };
}

static void try_shape(Checker *checker, int n, int blocks, int threads) {
    Call call = of_shape(n, blocks, threads);
    check_call(checker, &call);
}

static void try_unusual_values(Checker *checker) {
    const float x[] = {0, 2.5f, 1e-6f, -1e6f, 7.25f, 3.5f},
                y[] = {-3.5f, 0, 3e-6f, 1e6f, 1, -1e-6f};
    Call call = of_shape(6, 1, 2);
    call.arguments[0].values = x;
    call.arguments[1].values = y;
    call.may_use_cpu = true;
    call.rules.strides_by_grid = false; // equal results cannot be told apart
    call.help = "This call has zeros, tiny and huge values, and follows a larger one. Does your "
                "code treat any value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    // n, blocks, threads: as many threads as elements, then fewer, then more.
    const int shapes[][3] = {{1, 1, 1},       {10, 1, 10},    {10, 1, 5},    {10, 2, 2},
                             {10, 3, 4},      {1, 2, 32},     {300, 1, 1},   {33, 1, 32},
                             {100, 3, 7},     {100, 3, 7},    {257, 300, 2}, {1000, 8, 256},
                             {1025, 1, 1024}, {4099, 3, 1024}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        try_shape(checker, shapes[i][0], shapes[i][1], shapes[i][2]);
    int n = check_random(checker, 20000, 40000), blocks = check_random(checker, 5, 20);
    try_shape(checker, n, blocks, check_random(checker, 33, 250));
    try_shape(checker, 1 << 20, 300, 1024);
    if (check_is_on_gpu(checker))
        try_shape(checker, (1 << 23) + 5, 300, 1024);
    try_unusual_values(checker);
}

void check_instance(Checker *checker) {
    int n = check_parameter(checker, "n", 1, 1 << 28);
    int blocks = check_parameter(checker, "blocks", 1, 1 << 20);
    try_shape(checker, n, blocks, check_parameter(checker, "threads", 1, 1024));
}

Workload speed_workload(int halvings) {
    int n = 1 << (28 - halvings), threads = 256;
    return (Workload){.call = of_shape(n, n / threads / 8, threads),
                      .is_divisible = true,
                      .ceiling = CEILING_COPY,
                      .target = 0.95};
}
