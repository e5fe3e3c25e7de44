#include "judge/speed/arrays.h"

#include "base/cores.h"
#include "base/random.h"
#include "judge/attempt.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLICE_ELEMENTS = 1 << 20, MOST_THREADS = 32 };

// ---- Slices, on all cores ----

typedef struct Job {
    void (*run)(struct Job *job, size_t from, size_t to);
    const Arrays *arrays;
    const Argument *array;
    uint64_t random;
    atomic_size_t next, wrong;
} Job;

static size_t slice_length(const Argument *array) {
    size_t row = array->is_matrix ? array->columns : 1;
    return (SLICE_ELEMENTS + row - 1) / row * row;
}

static void *take_slices(void *context) {
    Job *job = context;
    size_t count = argument_elements(job->array), length = slice_length(job->array);
    for (size_t from; (from = atomic_fetch_add(&job->next, length)) < count;)
        job->run(job, from, from + length < count ? from + length : count);
    return NULL;
}

static void run_job(Job *job) {
    pthread_t helpers[MOST_THREADS];
    size_t slices = argument_elements(job->array) / slice_length(job->array), started = 0;
    while (started < MOST_THREADS && started + 1 < slices && (int)started + 1 < cores_available() &&
           pthread_create(&helpers[started], NULL, take_slices, job) == 0)
        started++;
    take_slices(job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

static size_t offset_of(const Argument *array, size_t index) {
    return argument_bytes(array) / argument_elements(array) * index;
}

static void draw_slice(Job *job, size_t from, size_t to) {
    Argument slice = *job->array;
    slice.rows = 1;
    slice.columns = to - from;
    uint64_t random = job->random ^ from;
    argument_fill_randomly(&slice, (char *)job->array->values + offset_of(job->array, from),
                           &random);
}

static void reset_slice(Job *job, size_t from, size_t to) {
    uint32_t *actual = job->arrays->actual;
    if (argument_is_input(job->array))
        memcpy(actual + from, job->array->ints + from, (to - from) * sizeof *actual);
    else
        for (size_t i = from; i < to; i++)
            actual[i] = UNTOUCHED_BITS;
}

static void check_slice(Job *job, size_t from, size_t to) {
    const Workload *workload = &job->arrays->workload;
    size_t known = job->wrong;
    if (known < from)
        return;
    size_t wrong = workload->find_wrong(&(Slice){.arguments = workload->arguments,
                                                 .values = job->arrays->actual,
                                                 .from = from,
                                                 .to = to,
                                                 .secret = job->random});
    while (wrong < to && wrong < known &&
           !atomic_compare_exchange_weak(&job->wrong, &known, wrong)) {
    }
}

// ---- Workloads ----

static size_t count_arguments(const Workload *workload) {
    size_t count = 0;
    while (count < CHECK_MAX_ARGUMENTS && workload->arguments[count].name)
        count++;
    return count;
}

const char *workload_fault(const Workload *workload) {
    int results = 0;
    for (size_t i = 0; i < count_arguments(workload); i++) {
        const Argument *array = &workload->arguments[i];
        if (array->role == ROLE_NUMBER)
            continue;
        if (!argument_elements(array) || array->values)
            return "each array must have elements, and no values of its own";
        if (array->role != ROLE_INPUT && array->type != TYPE_FLOAT && array->type != TYPE_INT)
            return "the result must be of floats or ints";
        results += array->role != ROLE_INPUT;
    }
    if (results != 1)
        return "exactly one argument must be a result";
    if (!workload->function || !workload->find_wrong || !(workload->target > 0) ||
        workload->ceiling >= CEILING_COUNT)
        return "it needs a function, find_wrong, a ceiling and a target above 0";
    return NULL;
}

double workload_bytes(const Workload *workload) {
    double bytes = 0;
    for (size_t i = 0; i < count_arguments(workload); i++) {
        const Argument *array = &workload->arguments[i];
        bytes += (double)argument_bytes(array) * (array->role == ROLE_INPUT_AND_RESULT ? 2 : 1);
    }
    return bytes;
}

char *workload_describe(const Workload *workload) {
    return arguments_describe(workload->arguments, count_arguments(workload));
}

// ---- Arrays ----

// Huge pages, where the system gives them, are much quicker to come by.
static void *allocate(size_t bytes) {
    char *memory = xmalloc(bytes);
    size_t into_page = (uintptr_t)memory % getpagesize();
    madvise(memory - into_page, bytes + into_page, MADV_HUGEPAGE);
    return memory;
}

Arrays *arrays_new(const Workload *workload) {
    Arrays *arrays = xmalloc(sizeof *arrays);
    *arrays = (Arrays){.workload = *workload, .count = count_arguments(workload)};
    for (size_t i = 0; i < arrays->count; i++) {
        Argument *argument = &arrays->workload.arguments[i];
        if (argument_is_input(argument))
            argument->values = allocate(argument_bytes(argument));
        arrays->values[i] = argument_session_value(argument);
        if (argument->role != ROLE_NUMBER && argument->role != ROLE_INPUT) {
            arrays->result = argument;
            arrays->values[i].data = arrays->actual = allocate(argument_bytes(argument));
        }
    }
    return arrays;
}

void arrays_free(Arrays *arrays) {
    for (size_t i = 0; i < arrays->count; i++)
        free((void *)arrays->workload.arguments[i].values);
    free(arrays->actual);
    free(arrays);
}

void arrays_draw_inputs(Arrays *arrays, uint64_t seed) {
    for (size_t i = 0; i < arrays->count; i++)
        if (argument_is_input(&arrays->workload.arguments[i]))
            run_job(&(Job){.run = draw_slice,
                           .array = &arrays->workload.arguments[i],
                           .random = random_next(&seed)});
}

void arrays_reset_result(Arrays *arrays) {
    run_job(&(Job){.run = reset_slice, .arrays = arrays, .array = arrays->result});
}

bool arrays_check(const Arrays *arrays, uint64_t secret, size_t *wrong) {
    Job job = {.run = check_slice,
               .arrays = arrays,
               .array = arrays->result,
               .random = secret,
               .wrong = SIZE_MAX};
    run_job(&job);
    *wrong = job.wrong;
    return *wrong == SIZE_MAX;
}
