#include "grade/check.h"

#include <math.h>
#include <stdlib.h>

// The two input pixels around an output pixel's centre, along one axis.
typedef struct {
    int before, after;
    double share; // of the one after
    double brightness;
} Neighbours;

typedef enum { RIGHT, NEAREST, FROM_CORNERS, BLACK_BORDER } Reading;

static inline Neighbours neighbours(Reading reading, int out, int out_size, int in_size) {
    double at = (out + (reading == FROM_CORNERS ? 0 : 0.5)) * in_size / out_size - 0.5;
    double inside = reading == NEAREST ? floor(at + 0.5) : at;
    inside = inside < 0 ? 0 : inside > in_size - 1 ? in_size - 1 : inside;
    int before = (int)inside;
    return (Neighbours){before, before + (before + 1 < in_size), inside - before,
                        reading == BLACK_BORDER ? 1 - fabs(at - inside) : 1};
}

static double blend(const float *row, Neighbours x) {
    return x.brightness * ((1 - x.share) * row[x.before] + x.share * row[x.after]);
}

// Inlined, so that the right reading is timed without the tests for the others.
__attribute__((always_inline)) static inline void sample(const CheckJob *job, Reading reading) {
    const Argument *in = &job->arguments[0], *out = &job->arguments[3];
    float *pixels = job->results[3];
    for (size_t row = job->from; row < job->to; row++) {
        Neighbours y = neighbours(reading, (int)row, (int)out->rows, (int)in->rows);
        const float *above = in->floats + y.before * in->columns;
        const float *below = in->floats + y.after * in->columns;
        for (size_t col = 0; col < out->columns; col++) {
            Neighbours x = neighbours(reading, (int)col, (int)out->columns, (int)in->columns);
            pixels[row * out->columns + col] =
                (float)(y.brightness *
                        ((1 - y.share) * blend(above, x) + y.share * blend(below, x)));
        }
    }
}

static void resize(const CheckJob *job) {
    sample(job, RIGHT);
}

static void nearest(const CheckJob *job) {
    sample(job, NEAREST);
}

static void from_corners(const CheckJob *job) {
    sample(job, FROM_CORNERS);
}

static void black_border(const CheckJob *job) {
    sample(job, BLACK_BORDER);
}

static const LookAlike look_alikes[] = {
    {.compute = nearest,
     .observation = "Each output is a copy of one input pixel: nothing is blended.",
     .help = "Check the texture's filter mode."},
    {.compute = from_corners,
     .observation = "The image is read half a pixel too far up and to the left.",
     .help = "Where is the centre of a pixel?"},
    {.compute = black_border,
     .observation = "Only the rim is wrong: it is blended with black.",
     .help = "What does the texture give past its edges?"},
    {0}};

static Argument image(const char *name, ArgumentRole role, int width, int height) {
    Argument argument = of_type(matrix(name, role, height, width), TYPE_FLOAT, 0, 1);
    argument.any_sign = false;
    argument.is_image = true;
    // The hardware's weights have 8 bits, which costs up to 1/256 along each axis.
    argument.tolerance.absolute = role == ROLE_RESULT ? 0.01 : 0;
    return argument;
}

static Call of_size(int in_width, int in_height, int out_width, int out_height) {
    return (Call){
        .function = "resize",
        .arguments = {image("in", ROLE_INPUT, in_width, in_height),
                      number("in_width", TYPE_INT, in_width),
                      number("in_height", TYPE_INT, in_height),
                      image("out", ROLE_RESULT, out_width, out_height),
                      number("out_width", TYPE_INT, out_width),
                      number("out_height", TYPE_INT, out_height)},
        .compute = resize,
        .look_alikes = look_alikes,
        .help = "Which position does this pixel read? Work it out by hand, and mind that int / int "
                "rounds down.",
        .rules = {.own_kernels = true},
    };
}

static void measure(Checker *checker) {
    int width = check_random(checker, 200, 300), height = check_random(checker, 130, 199);
    Call call = of_size(101, 75, width, height);
    const char *help = "A texture object reads, blends and clamps in one fetch. Put the image "
                       "behind one, and pass that to the kernel.";
    call.targets[0] =
        (Target){"texture", MEASURE_LOADS_OF, 1, width * height, "pixel", "in", .help = help};
    call.targets[1] =
        (Target){"texture", MEASURE_TEXTURE_FETCHES, 0.1, width * height, "pixel", .help = help};
    check_call(checker, &call);
}

static void try_size(Checker *checker, int in_width, int in_height, int out_width, int out_height) {
    Call call = of_size(in_width, in_height, out_width, out_height);
    check_call(checker, &call);
}

// Square, so that a failure is not put down to the shape.
static void try_black_and_white(Checker *checker) {
    const float in[] = {0, 1, 1, 0.5f};
    Call call = of_size(2, 2, 5, 5);
    call.arguments[0].values = in;
    call.may_use_cpu = true;
    call.help = "This call has pixels of exactly 0 and 1, and follows a larger one. Do both reach "
                "the texture unchanged? Is anything kept from an earlier call?";
    check_call(checker, &call);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    // Width and height, in and out: the same, larger, smaller, and one of each.
    const int sizes[][4] = {{1, 1, 1, 1},     {2, 2, 2, 2},    {2, 2, 4, 4},    {1, 1, 3, 2},
                            {3, 2, 7, 5},     {4, 4, 2, 2},    {5, 7, 1, 1},    {16, 16, 33, 17},
                            {16, 16, 33, 17}, {70, 1, 100, 3}, {1, 70, 3, 100}, {65, 33, 31, 70},
                            {300, 300, 77, 9}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        try_size(checker, sizes[i][0], sizes[i][1], sizes[i][2], sizes[i][3]);
    measure(checker);
    try_size(checker, 7, 290, 300, 300);
    if (check_is_on_gpu(checker))
        try_size(checker, 2000, 2001, 3001, 1999);
    try_black_and_white(checker);
}

// For the report, something to look at: a bright ring on a slope.
void check_instance(Checker *checker) {
    int width = check_parameter(checker, "in_width", 1, 1 << 13);
    int height = check_parameter(checker, "in_height", 1, 1 << 13);
    int out_width = check_parameter(checker, "out_width", 1, 1 << 14);
    Call call =
        of_size(width, height, out_width, check_parameter(checker, "out_height", 1, 1 << 14));
    float *pixels = malloc(sizeof(float) * width * height);
    for (int i = 0; pixels && i < width * height; i++) {
        int row = i / width, column = i % width;
        double x = (column + 0.5) / width, radius = hypot(x - 0.5, (row + 0.5) / height - 0.5);
        pixels[i] = (float)(radius > 0.22 && radius < 0.38 ? 1 : 0.5 * x);
    }
    call.arguments[0].values = pixels;
    check_call(checker, &call);
    free(pixels);
}
