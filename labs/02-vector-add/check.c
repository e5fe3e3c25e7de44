#include "speed/workload.h"

static void add(const CheckJob *job) {
    const float *a = job->arguments[0].floats, *b = job->arguments[1].floats;
    float *c = job->results[2];
    for (size_t i = job->from; i < job->to; i++)
        c[i] = a[i] + b[i];
}

static Call of_size(int n) {
    // Rounding one sum costs at most 6e-8 of it. The margin lets other orders and precisions pass.
    Argument c = vector("c", ROLE_RESULT, n);
    c.tolerance.of_terms = 1e-6;
    return (Call){
        .function = "vector_add",
        .arguments = {vector("a", ROLE_INPUT, n), vector("b", ROLE_INPUT, n), c,
                      number("n", TYPE_INT, n)},
        .compute = add,
        .rules = {.grid = GRID_FITS_VECTOR,
                  .spare_blocks_per_multiprocessor = 32,
                  .most_elements_per_thread = 32},
    };
}

static void try_size(Checker *checker, int n) {
    Call call = of_size(n);
    check_call(checker, &call);
}

static void try_unusual_values(Checker *checker) {
    const float a[] = {0, 2.5f, 0, 1e-6f, -1e6f, 7.25f},
                b[] = {-3.5f, 0, 0, 3e-6f, -654321.5f, -7.25f};
    Call call = of_size(6);
    call.arguments[0].values = a;
    call.arguments[1].values = b;
    call.may_use_cpu = true;
    call.help = "This call has zeros, tiny and huge values, and follows a larger one. Does your "
                "code treat any value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    for (const int *n = check_awkward_sizes(checker); *n; n++)
        try_size(checker, *n);
    try_size(checker, 1 << 20);
    if (check_is_on_gpu(checker))
        try_size(checker, (1 << 23) + 5);
    try_unusual_values(checker);
}

void check_instance(Checker *checker) {
    try_size(checker, check_parameter(checker, "n", 1, 1 << 28));
}

Workload speed_workload(int halvings) {
    return (Workload){.call = of_size(1 << (28 - halvings)),
                      .is_divisible = true,
                      .ceiling = CEILING_COPY,
                      .target = 0.95};
}
