// The changes that a search may make to a launch's arguments or shape.
#include "base/numbers.h"
#include "judge/why/reruns.h"

#include <math.h>
#include <string.h>

enum {
    MOST_LAUNCH_CHANGES = 128,
    FURTHEST_SWAP = 3,   // of two arguments
    MOST_THREADS = 1024, // of a block
};

static const char *parameter_name(const LaunchEvent *event, uint32_t index) {
    const SimSource *source = &event->launch->source;
    return source->describe_parameter ? source->describe_parameter(source->context, index).name
                                      : NULL;
}

// The call's number that has the parameter's name, or NULL.
static const Argument *find_namesake(const Problem *problem, const LaunchEvent *event,
                                     uint32_t index) {
    const char *name = parameter_name(event, index);
    for (size_t i = 0; name && i < problem->argument_count; i++) {
        const Argument *number = &problem->call.arguments[i];
        if (number->role == ROLE_NUMBER && number->type != TYPE_STRUCT && equal(number->name, name))
            return number;
    }
    return NULL;
}

static bool fits(const Argument *number, SimParameter parameter) {
    return number && argument_element_bytes(number) == parameter.size;
}

// No run can show what a wider parameter would do, but the loss itself is plain.
static void note_narrowing(Reruns *reruns, const LaunchEvent *event) {
    for (uint32_t i = 0; i < event->kernel->parameter_count; i++) {
        const Argument *number = find_namesake(reruns->problem, event, i);
        SimParameter parameter = event->kernel->parameters[i];
        if (!number || type_traits(number->type)->is_real ||
            argument_element_bytes(number) <= parameter.size ||
            number->number < exp2(8 * parameter.size) ||
            memcmp(event->parameters + parameter.offset, number->values, parameter.size) != 0)
            continue;
        reruns->fault = tweaks_say(
            &reruns->tweaks, "The parameter %s of %s has %u bits, which cannot hold %.0f.",
            number->name, event->kernel->name, 8 * parameter.size, number->number);
        reruns->fault_at = tweaks_keep_place(&reruns->tweaks, event->kernel->place);
    }
}

static void append_differences(Text *out, const Problem *problem, const LaunchEvent *event) {
    for (uint32_t i = 0; i < event->kernel->parameter_count; i++) {
        SimParameter parameter = event->kernel->parameters[i];
        const Argument *number = find_namesake(problem, event, i);
        const uint8_t *passed = event->parameters + parameter.offset;
        if (fits(number, parameter) && memcmp(passed, number->values, parameter.size) != 0)
            text_printf(out, "%s%.10Lg for %s, where it passes %.10Lg", out->length ? ", and " : "",
                        argument_value(number, number->values, 0), number->name,
                        argument_value(number, passed, 0));
    }
}

static bool is_int(const Argument *number) {
    return number->role == ROLE_NUMBER && number->type == TYPE_INT;
}

// Where the parameter's name does not tell what it should get.
static void list_other_numbers(Reruns *reruns, const LaunchEvent *event, LaunchChange change) {
    const char *name = parameter_name(event, change.index);
    if (!name || event->kernel->parameters[change.index].size != sizeof(int) ||
        find_namesake(reruns->problem, event, change.index))
        return;
    change.kind = LAUNCH_NUMBER;
    for (; change.other < (int)reruns->problem->argument_count; change.other++) {
        const Argument *number = &reruns->problem->call.arguments[change.other];
        if (!is_int(number))
            continue;
        change.words = tweaks_say(&reruns->tweaks, "passing %s for %s", number->name, name);
        LIST_PUSH(&reruns->launches, change);
    }
    change.kind = LAUNCH_STEP;
    for (change.other = -1; change.other <= 1; change.other += 2) {
        change.words = tweaks_say(&reruns->tweaks, "passing 1 %s for %s",
                                  change.other < 0 ? "less" : "more", name);
        LIST_PUSH(&reruns->launches, change);
    }
}

static bool can_swap(const SimKernelInfo *kernel, const LaunchChange *change) {
    return (uint32_t)change->other < kernel->parameter_count &&
           kernel->parameters[change->index].size == kernel->parameters[change->other].size;
}

static void list_swaps(Reruns *reruns, const LaunchEvent *event, LaunchChange change) {
    const char *first = parameter_name(event, change.index);
    change.kind = LAUNCH_SWAP;
    for (int distance = 1; first && distance <= FURTHEST_SWAP; distance++) {
        change.other = (int)change.index + distance;
        const char *second =
            can_swap(event->kernel, &change) ? parameter_name(event, change.other) : NULL;
        if (!second)
            continue;
        change.words =
            tweaks_say(&reruns->tweaks, "swapping what it passes for %s and for %s", first, second);
        LIST_PUSH(&reruns->launches, change);
    }
}

static void list_shapes(Reruns *reruns, LaunchChange change) {
    static const LaunchChange shapes[] = {
        {LAUNCH_TURNED_GRID, .words = "swapping the grid's x and y"},
        {LAUNCH_GRID_FOR_BLOCK, .words = "swapping the numbers of blocks and of threads"},
        {LAUNCH_MORE_BLOCKS, .words = "more blocks along x", .index = 0},
        {LAUNCH_MORE_BLOCKS, .words = "more blocks along y", .index = 1},
        {LAUNCH_MORE_BLOCKS, .words = "more blocks along z", .index = 2},
        {LAUNCH_BLOCK_FOR_EACH_ROW, .words = "a block for each row"},
        {LAUNCH_ONE_MORE_THREAD, .words = "blockDim.x larger by 1", .index = 0},
        {LAUNCH_ONE_MORE_THREAD, .words = "blockDim.y larger by 1", .index = 1}};
    bool has_rows = call_largest_array(&reruns->problem->call)->is_matrix;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        change.kind = shapes[i].kind;
        change.words = shapes[i].words;
        change.index = shapes[i].index;
        if (has_rows || change.kind != LAUNCH_BLOCK_FOR_EACH_ROW)
            LIST_PUSH(&reruns->launches, change);
    }
}

bool launch_change_is_for(const LaunchChange *change, const LaunchEvent *event) {
    return equal(change->kernel, event->kernel->name) &&
           change->place.line == session_place(event->session, event->site).line;
}

void launch_changes_list(Reruns *reruns, const LaunchEvent *event) {
    LIST_FOR_EACH (known, &reruns->launches)
        if (launch_change_is_for(known, event))
            return;
    SourcePlace place = session_place(event->session, event->site);
    if (!place.line || reruns->launches.count >= MOST_LAUNCH_CHANGES)
        return;
    LaunchChange change = {.kernel = tweaks_say(&reruns->tweaks, "%s", event->kernel->name),
                           .place = {tweaks_say(&reruns->tweaks, "%s", place.file), place.line, 0}};
    note_narrowing(reruns, event);
    Text differences = {0};
    append_differences(&differences, reruns->problem, event);
    change.words = tweaks_say(&reruns->tweaks, "%s", text_string(&differences));
    if (differences.length)
        LIST_PUSH(&reruns->launches, change);
    text_free(&differences);
    for (; change.index < event->kernel->parameter_count; change.index++)
        list_other_numbers(reruns, event, change);
    for (change.index = 0; change.index < event->kernel->parameter_count; change.index++)
        list_swaps(reruns, event, change);
    list_shapes(reruns, change);
}

static void pass_namesakes(const Problem *problem, const LaunchEvent *event) {
    for (uint32_t i = 0; i < event->kernel->parameter_count; i++) {
        const Argument *number = find_namesake(problem, event, i);
        SimParameter parameter = event->kernel->parameters[i];
        if (fits(number, parameter))
            memcpy(event->parameters + parameter.offset, number->values, parameter.size);
    }
}

static void swap_arguments(const LaunchChange *change, const LaunchEvent *event) {
    if (!can_swap(event->kernel, change))
        return;
    const SimParameter pair[] = {event->kernel->parameters[change->index],
                                 event->kernel->parameters[change->other]};
    for (uint32_t i = 0; i < pair->size; i++) {
        uint8_t byte = event->parameters[pair[0].offset + i];
        event->parameters[pair[0].offset + i] = event->parameters[pair[1].offset + i];
        event->parameters[pair[1].offset + i] = byte;
    }
}

static void pass_number(const LaunchChange *change, const Problem *problem,
                        const LaunchEvent *event) {
    const SimParameter *parameter = &event->kernel->parameters[change->index];
    uint32_t number;
    if (change->index >= event->kernel->parameter_count || parameter->size != sizeof number)
        return;
    uint8_t *passed = event->parameters + parameter->offset;
    bool is_step = change->kind == LAUNCH_STEP;
    memcpy(&number, is_step ? passed : problem->call.arguments[change->other].values,
           sizeof number);
    number += is_step ? (uint32_t)change->other : 0;
    memcpy(passed, &number, sizeof number);
}

// At least one, and enough for a thread to each element of a vector, or a block to each row.
static void add_blocks(const Problem *problem, SimLaunch *launch, uint32_t axis) {
    const Argument *largest = call_largest_array(&problem->call);
    uint32_t *blocks = axis == 0 ? &launch->grid.x : axis == 1 ? &launch->grid.y : &launch->grid.z;
    size_t longest = largest->rows > largest->columns ? largest->rows : largest->columns;
    size_t enough = longest / (axis == 0 ? launch->block.x : launch->block.y);
    enough = enough > largest->rows ? enough : largest->rows;
    *blocks = 1 + (axis < 2 && enough > *blocks ? (uint32_t)enough : *blocks);
}

static void reshape(SimLaunch *launch, Dim3 grid, Dim3 block) {
    if (dim3_volume(block) > MOST_THREADS)
        return;
    launch->grid = grid;
    launch->block = block;
}

void launch_change_apply(const LaunchChange *change, const Problem *problem,
                         const LaunchEvent *event) {
    Dim3 grid = event->launch->grid, block = event->launch->block;
    uint32_t axis = change->index;
    if (change->kind == LAUNCH_NAMESAKES)
        pass_namesakes(problem, event);
    else if (change->kind == LAUNCH_SWAP)
        swap_arguments(change, event);
    else if (change->kind == LAUNCH_NUMBER || change->kind == LAUNCH_STEP)
        pass_number(change, problem, event);
    else if (change->kind == LAUNCH_TURNED_GRID)
        event->launch->grid = (Dim3){grid.y, grid.x, grid.z};
    else if (change->kind == LAUNCH_BLOCK_FOR_EACH_ROW)
        event->launch->grid.x = (uint32_t)larger_of(call_largest_array(&problem->call)->rows, 1);
    else if (change->kind == LAUNCH_ONE_MORE_THREAD)
        reshape(event->launch, grid, (Dim3){block.x + (axis == 0), block.y + (axis == 1), block.z});
    else if (change->kind == LAUNCH_GRID_FOR_BLOCK)
        reshape(event->launch, block, grid);
    else
        add_blocks(problem, event->launch, axis);
}
