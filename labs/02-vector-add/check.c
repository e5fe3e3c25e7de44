#include "grade/check.h"

#include <math.h>

// Rounding one sum costs at most 6e-8 of it. The margin lets other orders and precisions pass.
static void add(const Argument *arguments, Expected *expected) {
    const float *a = arguments[0].floats, *b = arguments[1].floats;
    for (size_t i = 0; i < expected->count; i++) {
        expected->values[i] = (double)a[i] + b[i];
        expected->tolerances[i] = 1e-6f * (fabsf(a[i]) + fabsf(b[i]));
    }
}

static Call of_size(int n) {
    return (Call){
        .function = "vector_add",
        .arguments = {vector("a", ROLE_INPUT, n), vector("b", ROLE_INPUT, n),
                      vector("c", ROLE_RESULT, n), number("n", TYPE_INT, n)},
        .reference = add,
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
