// One lab with every kind of argument, so that it and types.cu are each compiled once. From the
// environment, ONLY picks a function, MISTAKE is passed to it, and SLIP spoils the call.
#include "speed/workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_set(const char *variable, const char *value) {
    const char *set = getenv(variable);
    return set && strcmp(set, value) == 0;
}

// ---- Every type as an array, a number, a result and a returned value ----

#define ADD(name, T, sum)                                                                          \
    static void name(const CheckJob *job) {                                                        \
        typedef T Type;                                                                            \
        const Type *in = job->arguments[0].values, more = *(Type *)job->arguments[2].values;       \
        Type *out = job->results[1];                                                               \
        for (size_t i = job->from; i < job->to; i++)                                               \
            out[i] = (sum);                                                                        \
        *(Type *)job->results[5] = out[0];                                                         \
    }

ADD(add_8, uint8_t, in[i] + more)
ADD(add_16, uint16_t, in[i] + more)
ADD(add_32, uint32_t, in[i] + more)
ADD(add_64, uint64_t, in[i] + more)
ADD(add_half, CheckHalf, check_to_half(check_from_half(in[i]) + check_from_half(more)))
ADD(add_bfloat16, CheckBfloat16,
    check_to_bfloat16(check_from_bfloat16(in[i]) + check_from_bfloat16(more)))
ADD(add_float, float, in[i] + more)
ADD(add_double, double, in[i] + more)

// A double would round these.
static const int64_t low = -(INT64_C(1) << 61) - 1;
static const uint64_t high = (UINT64_C(1) << 63) + 1;

typedef struct {
    const char *function;
    ArgumentType type;
    void (*compute)(const CheckJob *job);
    double least, most, more, tolerance;
    const void *exact;
} Adding;

static const Adding addings[] = {
    {"add_int8", TYPE_INT8, add_8, 0, 100, .more = -20},
    {"add_uint8", TYPE_UINT8, add_8, 0, 50, .more = 200},
    {"add_int16", TYPE_INT16, add_16, 0, 20000, .more = -10000},
    {"add_uint16", TYPE_UINT16, add_16, 0, 20000, .more = 40000},
    {"add_int32", TYPE_INT32, add_32, 0, 1e9, .more = -1e9},
    {"add_uint32", TYPE_UINT32, add_32, 0, 1e9, .more = 3e9},
    {"add_int64", TYPE_INT64, add_64, 0, 0x1p60, .exact = &low},
    {"add_uint64", TYPE_UINT64, add_64, 0, 0x1p62, .exact = &high},
    {"add_half", TYPE_HALF, add_half, 1, 10, .more = -0.3, .tolerance = 1e-3},
    {"add_bfloat16", TYPE_BFLOAT16, add_bfloat16, 1, 10, .more = -0.3, .tolerance = 8e-3},
    {"add_float", TYPE_FLOAT, add_float, 1, 10, .more = -0.3, .tolerance = 1e-6},
    {"add_double", TYPE_DOUBLE, add_double, 1, 10, .more = -0.3, .tolerance = 1e-15},
};

static Call add(const Adding *adding, int n, int mistake) {
    ArgumentType type = adding->type;
    Argument out = of_type(vector("out", ROLE_RESULT, n), type, 0, 0), first = check_returned(type);
    out.tolerance.of_terms = first.tolerance.of_terms = adding->tolerance;
    return (Call){
        .function = adding->function,
        .arguments = {of_type(vector("in", ROLE_INPUT, n), type, adding->least, adding->most), out,
                      with_values(number("more", type, adding->more), adding->exact),
                      number("n", TYPE_INT, n), number("mistake", TYPE_INT, mistake), first},
        .compute = adding->compute,
        .rules = {.grid = GRID_FITS_VECTOR, .most_elements_per_thread = 4},
    };
}

// ---- Structs: with padding, and by value in each way that an ABI has ----

typedef struct {
    uint8_t kind;
    float position[3];
    CheckHalf mass;
    int64_t age;
} Body;

typedef struct {
    float time;
    CheckHalf gain;
    int8_t years;
} Step;

typedef struct {
    double sum;
    int count;
} Pair;

typedef struct {
    double speed[3];
    int64_t unused[3];
} Wide;

static const CheckStruct body_layout =
    CHECK_STRUCT(Body, CHECK_FIELD(Body, kind, .least = 0, .most = 3), CHECK_FIELD(Body, position),
                 CHECK_FIELD(Body, mass), CHECK_FIELD(Body, age, .least = 0, .most = 1e18));
static const CheckStruct step_layout =
    CHECK_STRUCT(Step, CHECK_FIELD(Step, time), CHECK_FIELD(Step, gain), CHECK_FIELD(Step, years));
static const CheckStruct pair_layout =
    CHECK_STRUCT(Pair, CHECK_FIELD(Pair, sum), CHECK_FIELD(Pair, count));
static const CheckStruct wide_layout =
    CHECK_STRUCT(Wide, CHECK_FIELD(Wide, speed), CHECK_FIELD(Wide, unused));

static void move_bodies(const CheckJob *job) {
    const Step *step = job->arguments[1].values;
    const Pair *pair = job->arguments[2].values;
    const Wide *wide = job->arguments[3].values;
    Body *bodies = job->results[0];
    for (Body *body = bodies + job->from; body < bodies + job->to; body++) {
        for (int axis = 0; axis < 3; axis++)
            body->position[axis] += step->time * (float)wide->speed[axis];
        body->mass = check_to_half(check_from_half(body->mass) * check_from_half(step->gain));
        body->age += step->years;
    }
    *(Pair *)job->results[6] = (Pair){pair->sum + bodies->kind, pair->count + 1};
}

static Call move(int n, int mistake) {
    static const Step step = {0.5f, {0x4000}, -3};
    static const Pair pair = {1.5, 7};
    static const Wide wide = {{1, -2, 3}, {4, 5, 6}};
    Argument bodies = check_of_struct(vector("bodies", ROLE_INPUT_AND_RESULT, n), &body_layout);
    bodies.tolerance.of_terms = 1e-6;
    return (Call){
        .function = "move",
        .arguments =
            {bodies,
             check_of_struct(with_values(number("step", TYPE_STRUCT, 0), &step), &step_layout),
             check_of_struct(with_values(number("pair", TYPE_STRUCT, 0), &pair), &pair_layout),
             check_of_struct(with_values(number("wide", TYPE_STRUCT, 0), &wide), &wide_layout),
             number("n", TYPE_INT, n), number("mistake", TYPE_INT, mistake),
             check_of_struct(check_returned(TYPE_STRUCT), &pair_layout)},
        .compute = move_bodies,
    };
}

// ---- Two results ----

static void centre_with(const CheckJob *job, float sign) {
    const CheckHalf *in = job->arguments[0].halves;
    size_t cols = job->arguments[0].columns;
    float *means = job->results[1];
    CheckHalf *out = job->results[2];
    for (size_t row = job->from; row < job->to; row++) {
        for (size_t col = 0; col < cols; col++)
            means[row] += check_from_half(in[row * cols + col]) / (float)cols;
        for (size_t i = row * cols; i < (row + 1) * cols; i++)
            out[i] = check_to_half(check_from_half(in[i]) - sign * means[row]);
    }
}

static void centre_rows(const CheckJob *job) {
    centre_with(job, is_set("SLIP", "nan") ? NAN : 1);
}

static void add_means(const CheckJob *job) {
    centre_with(job, -1);
}

static Call centre(int rows, int mistake) {
    static const LookAlike look_alikes[] = {
        {.compute = add_means, .observation = "The mean is added.", .help = "Subtract it."}, {0}};
    enum { COLS = 7 };
    Argument means = vector("means", ROLE_RESULT, rows);
    Argument out = of_type(matrix("out", ROLE_RESULT, rows, COLS), TYPE_HALF, 0, 0);
    means.tolerance.absolute = out.tolerance.absolute = 1e-5;
    return (Call){
        .function = "centre",
        .arguments = {of_type(matrix("in", ROLE_INPUT, rows, COLS), TYPE_HALF, 1, 10), means, out,
                      number("rows", TYPE_INT, rows), number("cols", TYPE_INT, COLS),
                      number("mistake", TYPE_INT, mistake)},
        .compute = centre_rows,
        .look_alikes = look_alikes,
    };
}

// ---- A result of free order and length ----

static void filter(const CheckJob *job) {
    const int *in = job->arguments[0].ints;
    int *out = job->results[1], *count = job->results[4];
    for (size_t i = 0; i < job->arguments[0].columns; i++)
        if (in[i] > 0)
            out[(*count)++] = in[i];
}

// The grader has a function of this name too, which must not be called in its place.
int answer_value(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static bool has_the_same_values(const CheckJob *actual, const CheckJob *expected) {
    int *given = actual->results[1], *wanted = expected->results[1];
    int count = *(int *)expected->results[4];
    for (int i = 0; i < count; i++)
        if (given[i] <= 0 || given[i] > 1000)
            return check_reject(actual, i, "out[%d] is no positive element of in.", i);
    qsort(given, count, sizeof *given, answer_value);
    qsort(wanted, count, sizeof *wanted, answer_value);
    for (int i = 0; i < count; i++)
        if (given[i] != wanted[i])
            return check_reject(actual, CHECK_NO_INDEX, "out holds %d too %s.",
                                given[i] < wanted[i] ? given[i] : wanted[i],
                                given[i] < wanted[i] ? "often" : "seldom");
    return true;
}

static Call keep_positive(int n, int mistake) {
    Argument out = of_type(vector("out", ROLE_RESULT, n), TYPE_INT, 0, 0);
    out.judge = has_the_same_values;
    return (Call){
        .function = "keep_positive",
        .arguments = {of_type(vector("in", ROLE_INPUT, n), TYPE_INT, 1, 1000), out,
                      number("n", TYPE_INT, n), number("mistake", TYPE_INT, mistake),
                      check_returned(TYPE_INT)},
        .compute = filter,
    };
}

// ---- An author's slips ----

static void fill_nothing(const Argument *arguments, Expected *expected) {
    (void)arguments, (void)expected;
}

static void spoil(Call *call) {
    static const CheckStruct part = CHECK_STRUCT(Step, CHECK_FIELD(Step, gain));
    Argument *arguments = call->arguments;
    if (is_set("SLIP", "bfloat16"))
        arguments[0].type = TYPE_BFLOAT16;
    if (is_set("SLIP", "unsigned"))
        arguments[1].type = TYPE_UINT16;
    if (is_set("SLIP", "range"))
        arguments[0].most = 200;
    if (is_set("SLIP", "number"))
        arguments[2] = number("more", arguments[2].type, 1e17);
    if (is_set("SLIP", "returned"))
        arguments[5].type = TYPE_FLOAT;
    if (is_set("SLIP", "const"))
        arguments[0].role = ROLE_INPUT_AND_RESULT;
    if (is_set("SLIP", "tolerance"))
        arguments[0].tolerance.absolute = 1;
    if (is_set("SLIP", "no layout"))
        arguments[0].layout = NULL;
    if (is_set("SLIP", "no struct"))
        arguments[0].type = TYPE_FLOAT;
    if (is_set("SLIP", "part"))
        arguments[1].layout = &part;
    if (is_set("SLIP", "no returned"))
        arguments[6] = (Argument){0};
    if (is_set("SLIP", "no compute") || is_set("SLIP", "reference"))
        call->compute = NULL;
    if (is_set("SLIP", "reference"))
        call->reference = fill_nothing;
}

// ---- The calls ----

enum { ADDINGS = sizeof addings / sizeof *addings, CALLS = ADDINGS + 3 };

static Call nth_call(int nth, int n, int mistake) {
    return nth < ADDINGS        ? add(&addings[nth], n, mistake)
           : nth == ADDINGS     ? move(n, mistake)
           : nth == ADDINGS + 1 ? centre(n, mistake)
                                : keep_positive(n, mistake);
}

static void try_size(Checker *checker, int n) {
    const char *mistake = getenv(check_is_on_gpu(checker) ? "GPU_MISTAKE" : "MISTAKE");
    for (int nth = 0; nth < CALLS; nth++) {
        Call call = nth_call(nth, n, mistake ? (int)strtol(mistake, NULL, 10) : 0);
        if (getenv("ONLY") && !is_set("ONLY", call.function))
            continue;
        spoil(&call);
        check_call(checker, &call);
    }
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    try_size(checker, 1);
    try_size(checker, 300);
    try_size(checker, check_is_on_gpu(checker) ? 1 << 20 : 5001);
}

void check_instance(Checker *checker) {
    try_size(checker, check_parameter(checker, "n", 1, 1 << 20));
}

Workload speed_workload(int halvings) {
    const char *mistake = getenv("BENCH_MISTAKE");
    int nth = 0;
    while (nth + 1 < CALLS && !is_set("ONLY", nth_call(nth, 1, 0).function))
        nth++;
    return (Workload){
        .call = nth_call(nth, 1 << (22 - halvings), mistake ? (int)strtol(mistake, NULL, 10) : 0),
        .is_divisible = is_set("ONLY", "centre"),
        .ceiling = CEILING_COPY,
        .target = 0.5,
    };
}
