#include "lab/problem.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t argument_bytes(const Argument *array) {
    static const size_t sizes[] = {[TYPE_INT] = sizeof(int),
                                   [TYPE_SIZE] = sizeof(size_t),
                                   [TYPE_FLOAT] = sizeof(float),
                                   [TYPE_BYTE] = 1};
    return argument_elements(array) * sizes[array->type];
}

char *argument_describe_element(const Argument *array, size_t index) {
    if (!array->is_matrix)
        return xformat("%s[%zu]", array->name, index);
    return xformat("%s[%zu] (row %zu, column %zu)", array->name, index, index / array->columns,
                   index % array->columns);
}

void argument_fill_randomly(const Argument *array, void *values, uint64_t *random) {
    double span = array->most - array->least + (array->type == TYPE_FLOAT ? 0 : 1);
    uint64_t state = random_next(random);
    for (size_t i = 0, count = argument_elements(array); i < count; i++) {
        uint64_t bits = random_next(&state);
        double value = array->least + span * (double)(int64_t)(bits >> 11) * 0x1p-53;
        value = array->step ? round(value / array->step) * array->step : value;
        double sign = 1 - 2 * (int)(bits & array->any_sign);
        if (array->type == TYPE_FLOAT)
            ((float *)values)[i] = (float)(sign * value);
        else if (array->type == TYPE_INT)
            ((int *)values)[i] = (int)(sign * floor(value));
        else if (array->type == TYPE_SIZE)
            ((size_t *)values)[i] = (size_t)value;
        else
            ((unsigned char *)values)[i] = (unsigned char)value;
    }
}

static void *make_values(const Argument *array, uint64_t *random) {
    size_t bytes = argument_bytes(array);
    uint32_t *values = xmalloc(bytes);
    if (array->role == ROLE_RESULT)
        for (size_t i = 0; i < bytes / sizeof *values; i++)
            values[i] = UNTOUCHED_BITS;
    else if (array->values)
        memcpy(values, array->values, bytes);
    else
        argument_fill_randomly(array, values, random);
    return values;
}

char *arguments_describe(const Argument *arguments, size_t count) {
    Text label = {0};
    for (size_t i = 0; i < count; i++) {
        const Argument *argument = &arguments[i];
        if (argument->role == ROLE_NUMBER)
            text_printf(&label, argument->type == TYPE_FLOAT ? "%s%s = %g" : "%s%s = %.0f",
                        label.length ? ", " : "", argument->name, argument->number);
    }
    return text_take(&label);
}

Problem *problem_new(const Call *call, uint64_t *random) {
    Problem *problem = xmalloc(sizeof *problem);
    *problem = (Problem){.call = *call, .steps = call->steps};
    for (size_t i = 0; i < CHECK_MAX_ARGUMENTS && call->arguments[i].name; i++) {
        Argument *argument = &problem->call.arguments[problem->argument_count++];
        if (argument->role == ROLE_NUMBER)
            continue;
        argument->values = make_values(argument, random);
        if (argument->role != ROLE_INPUT)
            problem->result = argument;
        if (argument_elements(argument) > problem->steps)
            problem->steps = argument_elements(argument);
    }
    char *numbers = arguments_describe(problem->call.arguments, problem->argument_count);
    problem->label =
        call->device ? xformat("%s on the device '%s'", numbers, call->device) : xstrdup(numbers);
    free(numbers);
    if (problem->result && call->reference) {
        size_t count = argument_elements(problem->result);
        problem->expected =
            (Expected){count, xcalloc(count, sizeof(double)), xcalloc(count, sizeof(float))};
        call->reference(problem->call.arguments, &problem->expected);
    }
    return problem;
}

void problem_free(Problem *problem) {
    for (size_t i = 0; i < problem->argument_count; i++)
        if (problem->call.arguments[i].role != ROLE_NUMBER)
            free((void *)problem->call.arguments[i].values);
    free(problem->expected.values);
    free(problem->expected.tolerances);
    free(problem->label);
    free(problem);
}

const Argument *call_largest_array(const Call *call) {
    const Argument *largest = call->arguments;
    for (size_t i = 1; i < CHECK_MAX_ARGUMENTS; i++)
        if (argument_elements(&call->arguments[i]) > argument_elements(largest))
            largest = &call->arguments[i];
    return largest;
}

const Argument *call_float_input(const Call *call, const char *name) {
    for (size_t i = 0; i < CHECK_MAX_ARGUMENTS; i++) {
        const Argument *argument = &call->arguments[i];
        if (equal(argument->name, name) && argument_is_input(argument) &&
            argument->type == TYPE_FLOAT)
            return argument;
    }
    return NULL;
}

uint64_t problem_input_bytes(const Problem *problem) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < problem->argument_count; i++)
        if (argument_is_input(&problem->call.arguments[i]))
            bytes += argument_bytes(&problem->call.arguments[i]);
    return bytes;
}

double problem_value_of(const Problem *problem, uint32_t bits) {
    if (problem->result->type == TYPE_INT)
        return (int32_t)bits;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool problem_accepts(const Problem *problem, size_t index, uint32_t bits) {
    return fabs(problem_value_of(problem, bits) - problem->expected.values[index]) <=
           problem->expected.tolerances[index];
}

size_t problem_first_wrong(const Problem *problem, const uint32_t *actual) {
    size_t index = 0;
    while (index < problem->expected.count && problem_accepts(problem, index, actual[index]))
        index++;
    return index;
}

bool problem_needs_no_kernel(const Problem *problem) {
    size_t count = problem->expected.count;
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *input = &problem->call.arguments[i];
        if (count && argument_is_input(input) && input->type == problem->result->type &&
            argument_elements(input) == count &&
            problem_first_wrong(problem, input->values) == count)
            return true;
    }
    return problem->call.is_for_cpu || problem->call.may_use_cpu;
}

bool problem_is_square(const Problem *problem) {
    bool has_matrix = false;
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *argument = &problem->call.arguments[i];
        if (argument->is_matrix && (argument->rows != argument->columns || argument->rows < 2))
            return false;
        has_matrix |= argument->is_matrix;
    }
    return has_matrix;
}
