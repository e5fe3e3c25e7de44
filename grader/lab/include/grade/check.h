// All that a lab's check.c needs. It runs inside the grader, where the submission cannot reach it:
// it describes calls, from small to large, and the grader makes and judges them.
//
// Checks are loadable modules, and may be kept outside this repository. One check.c may run on
// several threads at once, so it keeps no state in static variables.
#pragma once

#include "targets.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Checker Checker;

// What each check.c defines. It is called for the simulator, and if that passes, for the GPU.
__attribute__((visibility("default"))) void check_lab(Checker *checker);
// And this, for explore, profile and pictures: one check_call, at the size that check_parameter
// gives. A lab without it has none of those.
__attribute__((visibility("default"))) void check_instance(Checker *checker);
// The value of one of lab.json's "parameters". One outside the range is refused, and the call is
// then not made.
int check_parameter(Checker *checker, const char *name, int least, int most);

// Starts the check with this id in lab.json. Errors count against it, unless another check covers
// them. Once it has failed, or if a check that it needs has, its calls are skipped.
void check_begin(Checker *checker, const char *id);
bool check_is_on_gpu(const Checker *checker);
// From `least` to `most`, decided by the seed.
int check_random(Checker *checker, int least, int most);
// Rising sizes around the edges of warps and blocks, up to 45,000 and ending with 0. Some depend on
// the seed, and one comes twice, so that a remembered answer fails.
const int *check_awkward_sizes(Checker *checker);

// ---- Arguments ----

typedef enum { TYPE_INT, TYPE_SIZE, TYPE_FLOAT, TYPE_BYTE } ArgumentType;
typedef enum { ROLE_NUMBER, ROLE_INPUT, ROLE_RESULT, ROLE_INPUT_AND_RESULT } ArgumentRole;

typedef struct {
    const char *name;
    ArgumentType type;
    ArgumentRole role;
    double number;

    size_t rows, columns; // a vector is one row
    bool is_matrix;
    // An input's elements. Where this is NULL they are random, from `least` to `most`, and with
    // `any_sign` half of them are negated. A reference always finds them here.
    union {
        const void *values;
        const float *floats;
        const int *ints;
        const unsigned char *bytes;
    };
    double least, most;
    bool any_sign;
    double step;   // if not 0, random floats are multiples of it
    bool is_image; // a matrix of brightnesses from 0 to 1, which a report may show as such
} Argument;

static inline Argument number(const char *name, ArgumentType type, double value) {
    return (Argument){.name = name, .type = type, .number = value};
}

// Random floats of either sign, far enough from 0 that leaving one out always shows.
static inline Argument vector(const char *name, ArgumentRole role, size_t count) {
    return (Argument){.name = name,
                      .type = TYPE_FLOAT,
                      .role = role,
                      .rows = 1,
                      .columns = count,
                      .least = 1.25,
                      .most = 10,
                      .any_sign = true};
}

static inline Argument matrix(const char *name, ArgumentRole role, size_t rows, size_t columns) {
    Argument argument = vector(name, role, columns);
    argument.rows = rows;
    argument.is_matrix = true;
    return argument;
}

static inline Argument with_values(Argument argument, const void *values) {
    argument.values = values;
    return argument;
}

static inline Argument of_type(Argument argument, ArgumentType type, double least, double most) {
    argument.type = type;
    argument.least = least;
    argument.most = most;
    argument.any_sign = type != TYPE_BYTE;
    return argument;
}

// ---- Calls ----

// Element i of the result is right if |result[i] - values[i]| <= tolerances[i], which starts as 0.
typedef struct {
    size_t count;
    double *values;
    float *tolerances;
} Expected;

// What a typical mistake computes. A wrong result that equals it gets these words.
typedef struct {
    void (*reference)(const Argument *arguments, Expected *expected);
    const char *observation, *help; // whole sentences
} LookAlike;

// Needed blocks are the result's elements over the block size, rounded up.
typedef enum {
    GRID_ANY,
    GRID_FITS_VECTOR, // each launch has at most twice the needed blocks, plus one
    GRID_FITS_MATRIX, // 2D blocks in a 2D grid, and the same limit along each axis
} GridRule;

// A zero means no rule. "Elements" are the result's, in whatever buffer a kernel stores them.
typedef struct {
    GridRule grid;
    int spare_blocks_per_multiprocessor; // an oversized grid within this is only advice
    int most_elements_per_thread;
    bool one_thread_per_element; // no two threads of a launch write the same one
    int blocks, threads_per_block;
    bool one_launch;
    bool own_kernels;     // Thrust's or CUB's do not do the job
    bool strides_by_grid; // thread t of T writes t, t + T, t + 2T, ...
} LaunchRules;

// To see that a result comes from the GPU, the grader changes the inputs there. Integers and very
// large arrays are always found by runs.
typedef enum {
    FIND_INPUTS_BY_VALUE, // floats, in any layout; for results that differ from every input
    FIND_INPUTS_BY_RUNS,  // any type, where a row's elements stay in their order
} InputSearch;

#define CHECK_MAX_ARGUMENTS 16
#define CHECK_MAX_TARGETS 4

typedef struct {
    const char *function;                    // an entry point in lab.json
    Argument arguments[CHECK_MAX_ARGUMENTS]; // at most one is a result, of floats or ints
    // Computes what the result should be. It may be called again with other inputs.
    void (*reference)(const Argument *arguments, Expected *expected);
    const LookAlike *look_alikes; // may be NULL; the last is zeroed
    const char *help;             // for a wrong result that nothing explains; may be NULL
    bool is_summary;  // the result sums up the first argument, a vector, and its size is fixed
    bool is_for_cpu;  // the result need not come from the GPU
    bool may_use_cpu; // it is so small that a correct program may launch nothing
    InputSearch search;
    LaunchRules rules;
    Target targets[CHECK_MAX_TARGETS]; // judged on the simulator, if the result is right
    const char *device; // a simulated device other than the lab's; the call is skipped on a GPU
    uint64_t steps; // of the plain algorithm, if more than the elements; it scales the time limits
} Call;

// One thread's printf.
typedef struct {
    const char *text;
    uint64_t block, thread; // their ranks
    int line;
} KernelPrint;

typedef struct {
    double returned;
    const char *output;        // standard output, the host's and the kernels'
    const KernelPrint *prints; // for a call without a result, on the simulator
    size_t print_count;
    bool breaks_rule; // a finding about its launches or its memory is recorded
    bool deserves_second_try;
    int launches;
    int launch_line; // of the last launch, or 0
} CallOutcome;

// Makes the call, and judges its result, its launches and its use of memory. Returns NULL if it
// was skipped or failed the current check; else what happened, valid until the next call.
const CallOutcome *check_call(Checker *checker, const Call *call);
// Makes each allocation, copy and launch of the call fail in turn. Each time, the program must
// print a message and exit with a status other than 0.
void check_error_handling(Checker *checker, const Call *call);

// ---- Judging by hand ----

// Adds an error with one of the ids in docs/findings.md. `line` may be 0 and `help` NULL.
void check_fail(Checker *checker, const char *id, int line, const char *help, const char *format,
                ...) __attribute__((format(printf, 5, 6)));
// Fails the current check without a finding, where one that is recorded explains it.
void check_give_up(Checker *checker);

typedef enum {
    LINE_USING,   // the first that uses the parameter (from 0)
    LINE_STORING, // the first that stores to one of its elements, or else uses it
    LINE_TESTING, // the first comparison that depends on it
    LINE_OF_FIRST_RETURN,
    LINE_OF_LAST_RETURN,
} LineKind;

// A line of an entry point's body to blame, or else its heading.
int check_line(Checker *checker, const char *function, LineKind kind, int parameter);
