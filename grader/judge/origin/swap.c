#include "judge/origin/swap.h"

#include "base/arena.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

#define MOST_VALUES (1u << 17)
#define SIGN 0x80000000u
#define MOST_SEARCHED_BYTES (UINT64_C(2) << 30)
// In buffers up to this size, values are also looked for off their alignment (packed structs).
#define LARGEST_UNALIGNED_SEARCH (256u << 10)

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void substitution_add(Substitution *substitution, uint32_t from, uint32_t to) {
    bool is_first = substitution->bits.count == 0;
    *map_slot(&substitution->bits, from) = to;
    substitution->least = is_first || from < substitution->least ? from : substitution->least;
    substitution->most = from > substitution->most ? from : substitution->most;
}

static bool substitute(const Substitution *substitution, float *value) {
    uint32_t bits = bits_of(*value), magnitude = bits & ~SIGN;
    if (magnitude < substitution->least || magnitude > substitution->most)
        return false;
    const uint64_t *other = map_find(&substitution->bits, magnitude);
    if (other) {
        bits = (bits & SIGN) | (uint32_t)*other;
        memcpy(value, &bits, sizeof bits);
    }
    return other != NULL;
}

static bool is_swapped(const Argument *argument) {
    return argument_is_input(argument) && argument->type == TYPE_FLOAT;
}

// A replacement is 1.25 to 1.75 times as large, and differs from every input and every other
// replacement, so that the change can be undone.
static void choose_replacement(Swap *swap, float input) {
    uint32_t magnitude = bits_of(input) & ~SIGN;
    uint64_t *chosen = map_find(&swap->forward.bits, magnitude), random = magnitude;
    if (!chosen || *chosen)
        return;
    double factor = 1.25 + 0.5 * (double)(random_next(&random) >> 11) * 0x1p-53;
    uint32_t other = bits_of((float)(fabsf(input) * factor));
    while (map_find(&swap->forward.bits, other) || map_find(&swap->backward.bits, other))
        other++;
    *chosen = other;
    substitution_add(&swap->backward, other, magnitude);
}

static bool init_by_value(Swap *swap, const Problem *problem) {
    const Argument *first = problem->call.arguments, *end = first + problem->argument_count;
    for (const Argument *input = first; input < end; input++)
        for (size_t i = 0; is_swapped(input) && i < argument_elements(input); i++)
            if (isnormal(input->floats[i]))
                substitution_add(&swap->forward, bits_of(input->floats[i]) & ~SIGN, 0);
    if (!swap->forward.bits.count)
        return false;

    Call call = problem->call;
    Arena arrays = {0};
    for (Argument *input = call.arguments; input < call.arguments + (end - first); input++) {
        if (!is_swapped(input))
            continue;
        float *values = arena_copy(&arrays, input->values, argument_bytes(input));
        for (size_t i = 0; i < argument_elements(input); i++) {
            choose_replacement(swap, values[i]);
            substitute(&swap->forward, &values[i]);
        }
        input->values = values;
    }
    swap->problem = problem_new(&call, &(uint64_t){0});
    arena_free(&arrays);
    return true;
}

// Signs stay, as the upper half of a widened integer does.
static void *change_elements(const Argument *input) {
    void *changed = xmalloc(argument_bytes(input));
    for (size_t i = 0; i < argument_elements(input); i++) {
        if (input->type == TYPE_FLOAT)
            ((float *)changed)[i] = input->floats[i] / 2;
        else if (input->type == TYPE_INT)
            ((int *)changed)[i] = input->ints[i] ^ (int)(1 + i % 255);
        else
            ((unsigned char *)changed)[i] = (unsigned char)(input->bytes[i] / 2 + 1 + i % 2);
    }
    return changed;
}

static bool is_own_answer(const Problem *problem, const Argument *input) {
    size_t same = 0;
    while (input->type != TYPE_BYTE && same < RUN_WINDOW && same < problem->elements &&
           problem_accepts(problem, same, ((const uint32_t *)input->values)[same]))
        same++;
    return same == RUN_WINDOW;
}

static bool init_by_runs(Swap *swap, const Problem *problem) {
    const Argument *input = NULL, *first = problem->call.arguments;
    for (const Argument *next = first; next < first + problem->argument_count; next++)
        if (argument_is_input(next) && (!input || argument_bytes(next) > argument_bytes(input)))
            input = next;
    if (!input || input->type == TYPE_SIZE || input->columns < 4 * (size_t)RUN_WINDOW ||
        is_own_answer(problem, input))
        return false;
    Call call = problem->call;
    void *changed = change_elements(input);
    call.arguments[input - first].values = changed;
    swap->problem = problem_new(&call, &(uint64_t){0});
    free(changed);
    const Argument *other = &swap->problem->call.arguments[input - first];
    if (runs_init(&swap->forward.runs, input, other) &&
        runs_init(&swap->backward.runs, other, input))
        return true;
    swap_free(swap);
    return false;
}

// Among very many values, a result too often equals some input.
bool swap_goes_by_runs(const Problem *problem) {
    const Argument *largest = call_largest_array(&problem->call);
    return problem->call.search == FIND_INPUTS_BY_RUNS || largest->type != TYPE_FLOAT ||
           argument_elements(largest) > MOST_VALUES;
}

bool swap_init(Swap *swap, const Problem *problem) {
    *swap = (Swap){0};
    for (size_t i = 0; i < problem->argument_count; i++)
        if (problem->call.arguments[i].type > TYPE_BYTE)
            return false;
    return swap_goes_by_runs(problem) ? init_by_runs(swap, problem) : init_by_value(swap, problem);
}

void swap_free(Swap *swap) {
    runs_free(&swap->forward.runs);
    runs_free(&swap->backward.runs);
    map_free(&swap->forward.bits);
    map_free(&swap->backward.bits);
    problem_free(swap->problem);
}

static bool substitute_double(const Substitution *substitution, uint8_t *bytes) {
    double wide;
    memcpy(&wide, bytes, sizeof wide);
    float value = (float)wide;
    if (value != wide || !substitute(substitution, &value))
        return false;
    wide = value;
    memcpy(bytes, &wide, sizeof wide);
    return true;
}

static bool substitute_float(const Substitution *substitution, uint8_t *bytes) {
    float value;
    memcpy(&value, bytes, sizeof value);
    if (!substitute(substitution, &value))
        return false;
    memcpy(bytes, &value, sizeof value);
    return true;
}

// Returns how many values it replaced.
static uint64_t substitute_all(const Substitution *substitution, uint8_t *bytes, size_t size) {
    if (substitution->runs.count)
        return runs_replace(&substitution->runs, bytes, size);
    size_t step = size <= LARGEST_UNALIGNED_SEARCH ? 1 : sizeof(float);
    uint64_t replaced = 0;
    for (size_t at = 0; at + sizeof(float) <= size;) {
        bool may_be_double = at % sizeof(double) == 0 && at + sizeof(double) <= size;
        size_t width = may_be_double && substitute_double(substitution, bytes + at) ? sizeof(double)
                       : substitute_float(substitution, bytes + at)                 ? sizeof(float)
                                                                                    : 0;
        replaced += width > 0;
        at += width ? width : step;
    }
    return replaced;
}

// Memory that was never set holds no input, and reading it would make it resident.
static uint64_t substitute_buffer(Swap *swap, const Substitution *substitution, SimBuffer *buffer) {
    uint64_t replaced = 0;
    for (uint64_t at = 0; at < buffer->size;) {
        SimUnsetRun unset;
        if (!sim_find_unset(buffer, at, buffer->size - at, &unset))
            unset = (SimUnsetRun){.offset = buffer->size};
        replaced += substitute_all(substitution, buffer->bytes + at, unset.offset - at);
        swap->searched_bytes += unset.offset - at;
        at = unset.offset + unset.size;
    }
    return replaced;
}

bool swap_apply(Swap *swap, SimDevice *device, uint8_t *parameters, size_t parameter_bytes) {
    if (swap->searched_bytes > MOST_SEARCHED_BYTES)
        return false;
    swap->replaced += substitute_all(&swap->forward, parameters, parameter_bytes);
    for (SimBuffer *buffer = NULL; (buffer = sim_next_buffer(device, buffer));)
        swap->replaced += substitute_buffer(swap, &swap->forward, buffer);
    return true;
}

void swap_undo(Swap *swap, SimDevice *device) {
    for (SimBuffer *buffer = NULL; (buffer = sim_next_buffer(device, buffer));)
        substitute_buffer(swap, &swap->backward, buffer);
}

static bool holds_answer_at(const Problem *problem, const uint8_t *bytes, size_t first,
                            size_t length) {
    for (size_t i = 0; i < length; i++) {
        uint32_t bits;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        if (!problem_accepts(problem, first + i, bits))
            return false;
    }
    return true;
}

// A quick first look, which nearly every float fails.
static bool is_near(const uint8_t *bytes, float wanted) {
    float value;
    memcpy(&value, bytes, sizeof value);
    return fabsf(value - wanted) <= 0.01f + 0.001f * fabsf(wanted);
}

bool swap_finds_answer(const Problem *problem, const SimDevice *device) {
    size_t count = problem->elements, length = count < RUN_WINDOW ? count : RUN_WINDOW;
    size_t first = (count - length) / 2 / RUN_WINDOW * RUN_WINDOW;
    // Cleared memory is no answer.
    size_t zeros = 0;
    for (size_t i = first; i < first + length; i++)
        zeros += answer_value(problem->answers.largest, i, scalar_first(problem->result)) == 0;
    if (2 * zeros > length)
        return false;
    float wanted =
        length ? (float)answer_value(problem->answers.largest, first, scalar_first(problem->result))
               : 0;
    bool is_float = length && problem->result->type == TYPE_FLOAT;
    for (const SimBuffer *buffer = NULL; length && (buffer = sim_next_buffer(device, buffer));) {
        SimUnsetRun unset;
        uint64_t end =
            sim_find_unset(buffer, 0, buffer->size, &unset) ? unset.offset : buffer->size;
        for (uint64_t at = 0; at + length * sizeof(float) <= end; at += sizeof(float))
            if ((!is_float || is_near(buffer->bytes + at, wanted)) &&
                holds_answer_at(problem, buffer->bytes + at, first, length))
                return true;
    }
    return false;
}
