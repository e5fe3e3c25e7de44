#include "speed/workload.h"

#include <string.h>

// Nothing is computed, so the tolerance is 0.
static void transpose(const CheckJob *job) {
    const float *in = job->arguments[0].floats;
    size_t rows = job->arguments[0].rows, cols = job->arguments[0].columns;
    float *out = job->results[1];
    for (size_t row = 0; row < rows; row++)
        for (size_t col = job->from; col < job->to; col++)
            out[col * rows + row] = in[row * cols + col];
}

static void copy(const CheckJob *job) {
    const Argument *in = &job->arguments[0];
    memcpy(job->results[1], in->floats, in->rows * in->columns * sizeof(float));
}

static const LookAlike look_alikes[] = {
    {.compute = copy,
     .observation = "The matrix is copied, not transposed.",
     .help = "Row r, column c of in belongs in row c, column r of out. How long is a row of out?"},
    {0}};

static Call of_size(int rows, int cols) {
    return (Call){
        .function = "transpose",
        .arguments = {matrix("in", ROLE_INPUT, rows, cols), matrix("out", ROLE_RESULT, cols, rows),
                      number("rows", TYPE_INT, rows), number("cols", TYPE_INT, cols)},
        .compute = transpose,
        .look_alikes = look_alikes,
        .rules = {.own_kernels = true},
    };
}

static void try_size(Checker *checker, int rows, int cols) {
    Call call = of_size(rows, cols);
    check_call(checker, &call);
}

// Whole tiles, in rows that start on a sector: edges would blur the numbers.
static void measure(Checker *checker) {
    Call call = of_size(384, 128 * check_random(checker, 3, 4));
    call.targets[0] = (Target){
        "coalescing", MEASURE_SECTORS, 5,
        .help = "Memory moves in whole sectors, so neighbouring threads should use neighbouring "
                "addresses, when reading and when writing. Where could a block turn its tile "
                "round in between?"};
    call.targets[1] = (Target){
        "banks", MEASURE_BANK_PASSES, 2,
        .help = "Word w of shared memory lies in bank w % 32, and threads that want different "
                "words of one bank take turns. Which banks does a column of your tile lie in?"};
    call.targets[2] = (Target){"spread", MEASURE_BUSIEST_BLOCK, 50,
                               .help = "A block runs on one multiprocessor, and the GPU has over a "
                                       "hundred. Give each block a part of the matrix."};
    check_call(checker, &call);
}

// Square, so that a failure is not put down to the shape.
static void try_unusual_values(Checker *checker) {
    const float in[] = {0, 1e-6f, -1e6f, -1, 0, 1e6f, 1, 0, -1e-6f};
    Call call = of_size(3, 3);
    call.arguments[0].values = in;
    call.may_use_cpu = true;
    call.help = "This call has zeros, tiny and huge values, and follows a larger one. Does your "
                "code treat any value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    const int sizes[][2] = {{1, 1},   {2, 2},   {2, 3},   {3, 2},   {1, 70},  {70, 1},   {32, 32},
                            {33, 33}, {33, 33}, {31, 65}, {65, 31}, {64, 96}, {5, 1100}, {1100, 5}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        try_size(checker, sizes[i][0], sizes[i][1]);
    int rows = check_random(checker, 66, 95);
    try_size(checker, rows, check_random(checker, 97, 140));
    measure(checker);
    // Past 1,024 tiles of 32 x 32, where the blocks of a capped grid must each take several.
    try_size(checker, 1100, 1100);
    if (check_is_on_gpu(checker))
        try_size(checker, 3000, 3001);
    try_unusual_values(checker);
}

void check_instance(Checker *checker) {
    int rows = check_parameter(checker, "rows", 1, 1 << 15);
    try_size(checker, rows, check_parameter(checker, "cols", 1, 1 << 15));
}

Workload speed_workload(int halvings) {
    return (Workload){.call = of_size(8192 >> halvings / 2, 8192 >> (halvings + 1) / 2),
                      .is_divisible = true,
                      .ceiling = CEILING_COPY,
                      .target = 0.90};
}
