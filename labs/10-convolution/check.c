#include "speed/workload.h"

#include <float.h>

enum { WIDEST = 9 };

static void apply(const CheckJob *job, const float *filter) {
    const float *image = job->arguments[0].floats;
    long rows = (long)job->arguments[0].rows, cols = (long)job->arguments[0].columns;
    long width = (long)job->arguments[1].columns, radius = width / 2;
    float *out = job->results[2];
    for (long row = (long)job->from; row < (long)job->to; row++) {
        for (long col = 0; col < cols; col++) {
            float sum = 0;
            for (long i = 0; i < width; i++) {
                for (long j = 0; j < width; j++) {
                    long y = row + i - radius, x = col + j - radius;
                    if (y >= 0 && y < rows && x >= 0 && x < cols)
                        sum += filter[i * width + j] * image[y * cols + x];
                }
            }
            out[row * cols + col] = sum;
        }
    }
}

static void convolve(const CheckJob *job) {
    apply(job, job->arguments[1].floats);
}

static void flipped(const CheckJob *job) {
    size_t taps = job->arguments[1].rows * job->arguments[1].columns;
    float filter[WIDEST * WIDEST] = {0};
    for (size_t i = 0; i < taps; i++)
        filter[i] = job->arguments[1].floats[taps - 1 - i];
    apply(job, filter);
}

static void transposed(const CheckJob *job) {
    size_t width = job->arguments[1].columns;
    float filter[WIDEST * WIDEST] = {0};
    for (size_t i = 0; i < width * width; i++)
        filter[i] = job->arguments[1].floats[i % width * width + i / width];
    apply(job, filter);
}

static const LookAlike look_alikes[] = {
    {.compute = flipped,
     .observation = "That is the result with the filter turned by half a circle.",
     .help = "The filter's first weight belongs to the pixel above and to the left."},
    {.compute = transposed,
     .observation = "That is the result with the filter's rows and columns swapped.",
     .help = "The filter is stored row after row, like the image."},
    {0}};

static Call of_size(int rows, int cols, int radius) {
    int width = 2 * radius + 1;
    Argument filter = of_type(matrix("filter", ROLE_INPUT, width, width), TYPE_FLOAT, 0.125, 0.5);
    // As for any sum of products: FLT_EPSILON of their sizes, for each of them.
    Argument out = matrix("out", ROLE_RESULT, rows, cols);
    out.tolerance.of_terms = (width * width + 1) * (double)FLT_EPSILON;
    return (Call){
        .function = "convolve",
        .arguments = {matrix("image", ROLE_INPUT, rows, cols), filter, out,
                      number("rows", TYPE_INT, rows), number("cols", TYPE_INT, cols),
                      number("radius", TYPE_INT, radius)},
        .compute = convolve,
        .look_alikes = look_alikes,
        .help = "Follow one output by hand. Is the filter indexed with this call's width, and is a "
                "pixel outside the image 0?",
        .rules = {.own_kernels = true},
        .steps = (uint64_t)rows * cols * width * width,
    };
}

static void try_size(Checker *checker, int rows, int cols, int radius) {
    Call call = of_size(rows, cols, radius);
    check_call(checker, &call);
}

static void measure(Checker *checker) {
    int rows = 128, cols = 32 * check_random(checker, 4, 6);
    Call call = of_size(rows, cols, 3);
    call.targets[0] = (Target){
        "constant",
        MEASURE_LOADS_OF,
        0,
        rows * cols,
        "output",
        "filter",
        .help = "All threads of a warp want the same weight at once, and the weights never change. "
                "Which kind of memory is made for that?"};
    call.targets[1] = (Target){
        "reuse",
        MEASURE_LOADS,
        8,
        rows * cols,
        "output",
        "filter",
        .help = "Neighbouring outputs need nearly the same pixels. Let a block load its part of "
                "the image once, with the border that the filter reaches into."};
    check_call(checker, &call);
}

// Square, so that a failure is not put down to the shape.
static void try_unusual_values(Checker *checker) {
    const float image[] = {1e-6f, 0, 0, 2.5f, 0, -1e6f, 0, 1e6f, -1e-6f};
    const float filter[] = {0, 0, 0, -1e-6f, 0, 1e6f, 0, 2, 0};
    Call call = of_size(3, 3, 1);
    call.arguments[0].values = image;
    call.arguments[1].values = filter;
    call.may_use_cpu = true;
    call.help = "This call has zeros, tiny and huge values, and follows a larger one. Does your "
                "code treat any value specially, or keep anything from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    // Rows, columns, radius: smaller than the filter, one tile, and partly filled tiles.
    const int sizes[][3] = {{1, 1, 1},   {3, 3, 1},   {3, 5, 1},   {5, 3, 2},   {2, 2, 4},
                            {16, 16, 1}, {17, 17, 2}, {17, 17, 2}, {1, 70, 3},  {70, 1, 3},
                            {32, 32, 4}, {33, 65, 4}, {65, 33, 3}, {2, 300, 4}, {300, 2, 4}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        try_size(checker, sizes[i][0], sizes[i][1], sizes[i][2]);
    int rows = check_random(checker, 66, 80);
    try_size(checker, rows, check_random(checker, 81, 110), 4);
    measure(checker);
    try_size(checker, 300, 300, 1); // a radius of 4 costs several times as much
    if (check_is_on_gpu(checker))
        try_size(checker, 2000, 2001, 4);
    try_unusual_values(checker);
}

void check_instance(Checker *checker) {
    int rows = check_parameter(checker, "rows", 1, 1 << 15);
    int cols = check_parameter(checker, "cols", 1, 1 << 15);
    try_size(checker, rows, cols, check_parameter(checker, "radius", 1, 4));
}

Workload speed_workload(int halvings) {
    return (Workload){.call = of_size(8192 >> halvings / 2, 8192 >> (halvings + 1) / 2, 2),
                      .is_divisible = true,
                      .ceiling = CEILING_COPY,
                      .target = 0.85};
}
