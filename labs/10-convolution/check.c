#include "grade/check.h"

#include <float.h>
#include <math.h>

// As for any sum of products: FLT_EPSILON of their sizes, for each of them.
static void apply(const Argument *arguments, Expected *expected, bool flips, bool transposes) {
    const float *image = arguments[0].floats, *filter = arguments[1].floats;
    long rows = (long)arguments[0].rows, cols = (long)arguments[0].columns;
    long width = (long)arguments[1].columns, radius = width / 2;
    float share = (float)(width * width + 1) * FLT_EPSILON;
    for (long tap = 0; tap < width * width; tap++) {
        long down = tap / width - radius, right = tap % width - radius;
        long at = transposes ? tap % width * width + tap / width : tap;
        double weight = filter[flips ? width * width - 1 - at : at];
        for (long row = down < 0 ? -down : 0; row < rows && row + down < rows; row++) {
            for (long col = right < 0 ? -right : 0; col < cols && col + right < cols; col++) {
                double term = weight * image[(row + down) * cols + col + right];
                expected->values[row * cols + col] += term;
                expected->tolerances[row * cols + col] += share * fabsf((float)term);
            }
        }
    }
}

static void convolve(const Argument *arguments, Expected *expected) {
    apply(arguments, expected, false, false);
}

static void flipped(const Argument *arguments, Expected *expected) {
    apply(arguments, expected, true, false);
}

static void transposed(const Argument *arguments, Expected *expected) {
    apply(arguments, expected, false, true);
}

static const LookAlike look_alikes[] = {
    {flipped, "That is the result with the filter turned by half a circle.",
     "The filter's first weight belongs to the pixel above and to the left."},
    {transposed, "That is the result with the filter's rows and columns swapped.",
     "The filter is stored row after row, like the image."},
    {0}};

static Call of_size(int rows, int cols, int radius) {
    int width = 2 * radius + 1;
    // Weights are smaller than pixels, so that the grader can tell which a load fetches.
    Argument filter = of_type(matrix("filter", ROLE_INPUT, width, width), TYPE_FLOAT, 0.125, 0.5);
    return (Call){
        .function = "convolve",
        .arguments = {matrix("image", ROLE_INPUT, rows, cols), filter,
                      matrix("out", ROLE_RESULT, rows, cols), number("rows", TYPE_INT, rows),
                      number("cols", TYPE_INT, cols), number("radius", TYPE_INT, radius)},
        .reference = convolve,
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
