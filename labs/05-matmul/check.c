#include "grade/check.h"

#include <float.h>

// With n innermost, b is read along its rows, which suits a CPU's cache.
static void multiply(const CheckJob *job) {
    const float *a = job->arguments[0].floats, *b = job->arguments[1].floats;
    size_t K = job->arguments[0].columns, N = job->arguments[1].columns;
    float *c = job->results[2];
    for (size_t m = job->from; m < job->to; m++)
        for (size_t k = 0; k < K; k++)
            for (size_t n = 0; n < N; n++)
                c[m * N + n] += a[m * K + k] * b[k * N + n];
}

static void last_product(const CheckJob *job) {
    const float *a = job->arguments[0].floats, *b = job->arguments[1].floats;
    size_t K = job->arguments[0].columns, N = job->arguments[1].columns;
    float *c = job->results[2];
    for (size_t i = job->from * N; i < job->to * N; i++)
        c[i] = a[i / N * K + K - 1] * b[(K - 1) * N + i % N];
}

static const LookAlike look_alikes[] = {
    {.compute = last_product,
     .observation = "That is the last of its products alone.",
     .help = "Each round of the loop should add to the sum so far, not replace it."},
    {0}};

static Call of_size(int M, int N, int K) {
    // In whatever order K products are added, rounding costs at most K * FLT_EPSILON / 2 of the sum
    // of their sizes. So it does in the loop above.
    Argument c = matrix("c", ROLE_RESULT, M, N);
    c.tolerance.of_terms = (K + 1) * (double)FLT_EPSILON;
    return (Call){
        .function = "matmul",
        .arguments = {matrix("a", ROLE_INPUT, M, K), matrix("b", ROLE_INPUT, K, N), c,
                      number("M", TYPE_INT, M), number("N", TYPE_INT, N), number("K", TYPE_INT, K)},
        .compute = multiply,
        .look_alikes = look_alikes,
        .help = "Write out the products for this element by hand, and compare: does the "
                "loop take every k, and how long is a row of a, and of b?",
        .rules = {.grid = GRID_FITS_MATRIX,
                  .most_elements_per_thread = 1,
                  .one_thread_per_element = true},
        .steps = (uint64_t)M * N * K,
    };
}

static void try_size(Checker *checker, int M, int N, int K) {
    Call call = of_size(M, N, K);
    check_call(checker, &call);
}

// Square, so that a failure is not put down to the shape.
static void try_unusual_values(Checker *checker) {
    const float a[] = {0, 2.5f, 0, 1e-6f, 0, 0, -1e6f, 0, 3.5f};
    const float b[] = {-3e-6f, 1e6f, 0, 0, 7, 1e-6f, 1.5f, 0, -4};
    Call call = of_size(3, 3, 3);
    call.arguments[0].values = a;
    call.arguments[1].values = b;
    call.may_use_cpu = true;
    call.rules = (LaunchRules){0}; // equal results cannot be told apart
    call.help = "This call has zeros, tiny and huge values, and follows a larger one. Does your "
                "code treat any value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    // M, N, K. Each is the largest in turn, so that no mix-up of two stays inside an array.
    const int sizes[][3] = {{1, 1, 1},    {2, 2, 2},    {2, 4, 3},    {4, 3, 2},   {3, 2, 4},
                            {16, 16, 16}, {17, 17, 17}, {17, 17, 17}, {1, 70, 3},  {70, 1, 3},
                            {31, 33, 1},  {33, 65, 40}, {65, 33, 70}, {64, 64, 64}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        try_size(checker, sizes[i][0], sizes[i][1], sizes[i][2]);
    int M = check_random(checker, 66, 80), N = check_random(checker, 81, 110);
    try_size(checker, M, N, check_random(checker, 34, 63));
    // Each matrix at its largest. All three at once would take the simulator seconds.
    try_size(checker, 1, 300, 300);
    try_size(checker, 300, 2, 300);
    try_size(checker, 300, 300, 2);
    if (check_is_on_gpu(checker))
        try_size(checker, 1000, 1030, 515);
    try_unusual_values(checker);
}

void check_instance(Checker *checker) {
    int M = check_parameter(checker, "M", 1, 1 << 14),
        N = check_parameter(checker, "N", 1, 1 << 14);
    try_size(checker, M, N, check_parameter(checker, "K", 1, 1 << 14));
}
