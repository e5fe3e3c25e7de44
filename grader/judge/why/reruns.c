#include "judge/why/reruns.h"

#include "base/numbers.h"
#include "device/decode/program.h"

#include <math.h>
#include <string.h>

enum {
    MOST_GROWTH = 4, // of the work and the launches, over the unchanged call's
    SPARE_WORK = 150000,
    SPARE_WORK_ELSEWHERE = 20 << 20, // in a call of other sizes
    SPARE_LAUNCHES = 8,
    MOST_LAUNCH_CHANGES = 128,
    FURTHEST_SWAP = 3,   // of two arguments
    MOST_THREADS = 1024, // of a block
    // What a run costs besides its kernels, in their instructions.
    WORK_OF_A_REQUEST = 1000,
    WORK_OF_DECODING = 30, // an operation
    WORK_OF_A_RESTART = 200000,
};

typedef struct {
    SimKernel *own, *copy; // that is NULL if the tweak does not touch it
} StandIn;

typedef struct {
    Reruns *reruns;
    const Problem *problem;
    Change change;
    bool is_first; // it lists the changes
    bool is_spoiled;
    uint64_t work;
    LIST(StandIn) stand_ins;
    SimKernel *own; // during a launch
} Running;

// ---- Launches ----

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
        reruns->fault_at = event->kernel->place;
        reruns->fault_at.file = tweaks_say(&reruns->tweaks, "%s", event->kernel->place.file ?: "");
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

static bool is_for(const LaunchChange *change, const LaunchEvent *event) {
    return equal(change->kernel, event->kernel->name) &&
           change->place.line == session_place(event->session, event->site).line;
}

static void list_launch_changes(Reruns *reruns, const LaunchEvent *event) {
    LIST_FOR_EACH (known, &reruns->launches)
        if (is_for(known, event))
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
    change.kind = LAUNCH_TURNED_GRID;
    change.words = "swapping the grid's x and y";
    LIST_PUSH(&reruns->launches, change);
    change.kind = LAUNCH_GRID_FOR_BLOCK;
    change.words = "swapping the numbers of blocks and of threads";
    LIST_PUSH(&reruns->launches, change);
    change.kind = LAUNCH_MORE_BLOCKS;
    for (change.index = 0; change.index < 3; change.index++) {
        change.words =
            tweaks_say(&reruns->tweaks, "more blocks along %c", (int)('x' + change.index));
        LIST_PUSH(&reruns->launches, change);
    }
    change.kind = LAUNCH_BLOCK_FOR_EACH_ROW;
    change.words = "a block for each row";
    if (call_largest_array(&reruns->problem->call)->is_matrix)
        LIST_PUSH(&reruns->launches, change);
    change.kind = LAUNCH_ONE_MORE_THREAD;
    for (change.index = 0; change.index < 2; change.index++) {
        change.words =
            tweaks_say(&reruns->tweaks, "blockDim.%c larger by 1", (int)('x' + change.index));
        LIST_PUSH(&reruns->launches, change);
    }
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

static void change_launch(const LaunchChange *change, const Problem *problem,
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

// ---- One run ----

static SimKernel *stand_in_for(Running *running, SimKernel *own) {
    LIST_FOR_EACH (known, &running->stand_ins)
        if (known->own == own)
            return known->copy ?: own;
    SimKernel *copy = running->change.tweak ? tweak_apply(running->change.tweak, own) : NULL;
    LIST_PUSH(&running->stand_ins, (StandIn){own, copy});
    running->work += copy ? WORK_OF_DECODING * copy->program->ops.count : 0;
    return copy ?: own;
}

static bool has_same_sizes(const Running *running) {
    return equal(running->problem->label, running->reruns->problem->label);
}

static bool before_launch(void *context, const LaunchEvent *event) {
    Running *running = context;
    Reruns *reruns = running->reruns;
    SimLaunch *launch = event->launch;
    if (running->is_first || running->change.tweak)
        tweaks_add(&reruns->tweaks, launch->kernel);
    if (running->is_first) {
        list_launch_changes(reruns, event);
    } else {
        uint64_t spare = has_same_sizes(running) ? SPARE_WORK : SPARE_WORK_ELSEWHERE;
        launch->instruction_budget = MOST_GROWTH * reruns->own_work + spare;
    }
    if (running->change.launch && is_for(running->change.launch, event))
        change_launch(running->change.launch, running->problem, event);
    if (running->is_spoiled) // the rest only has to get the host to its end
        launch->grid = launch->block = (Dim3){1, 1, 1};
    running->own = launch->kernel;
    launch->kernel = running->is_spoiled ? running->own : stand_in_for(running, running->own);
    launch->stop_at_first_error = true;
    return true;
}

static void note_lines(const Running *running, const SimOutcome *outcome) {
    Reruns *reruns = running->reruns;
    LIST_FOR_EACH (line, &outcome->lines) {
        uint64_t key = (uint64_t)line->place.line;
        if (line->shuffles || line->shared_loads.accesses || line->global_loads.accesses)
            if (running->is_first || map_find(&reruns->own_lines, key))
                *map_slot(&reruns->own_lines, key) = reruns->watch;
    }
}

// The usual build keeps a small array in registers, where an overrun has no address.
static void note_overrun(Reruns *reruns, const SimOutcome *outcome) {
    const Finding *overrun = findings_find(&outcome->findings, FINDING_OUT_OF_BOUNDS);
    if (reruns->fault || !overrun || !overrun->place.line)
        return;
    reruns->fault =
        tweaks_say(&reruns->tweaks, "Without the optimiser, line %d is out of bounds. %s",
                   overrun->place.line, overrun->message);
    reruns->fault_at = overrun->place;
    reruns->fault_at.file = tweaks_say(&reruns->tweaks, "%s", overrun->place.file ?: "");
}

// The program never hears of a fault, since it would end and have to be started again.
static bool after_launch(void *context, const LaunchEvent *event, SimOutcome *outcome) {
    Running *running = context;
    event->launch->kernel = running->own;
    running->work += outcome->work;
    note_lines(running, outcome);
    if (running->is_first)
        note_overrun(running->reruns, outcome);
    running->is_spoiled |=
        outcome->status != SIM_COMPLETED || findings_have_error(&outcome->findings);
    findings_free(&outcome->findings);
    if (outcome->status != SIM_CANCELLED)
        outcome->status = SIM_COMPLETED;
    return true;
}

static double error_of(const Attempt *attempt, ResultElement element) {
    const Answer *answer = problem_answer(attempt->problem, element.argument);
    if (!answer || answer->array->judge || element.index >= argument_elements(answer->array))
        return NAN;
    return (
        double)(argument_value(answer->array, attempt->actual[element.argument], element.index) -
                answer_value(answer, element.index, scalar_first(answer->array)));
}

static ResultElement find_worst(const Attempt *attempt) {
    enum { MOST_COMPARED = 256 };
    const Answer *answer = attempt->mismatch.answer;
    ResultElement worst = {answer ? answer->argument : -1, attempt->mismatch.index}, other = worst;
    for (int i = 0; i < MOST_COMPARED; i++, other.index++)
        worst = fabs(error_of(attempt, other)) > fabs(error_of(attempt, worst)) ? other : worst;
    return worst;
}

static Rerun run(Running *running) {
    Reruns *reruns = running->reruns;
    SessionHooks hooks = {running, before_launch, after_launch, NULL, NULL};
    Checker *checker = &reruns->debugging.checker;
    Attempt attempt = {.checker = checker, .problem = running->problem, .hooks = &hooks};
    if (!running->is_first && has_same_sizes(running))
        attempt.most_launches = MOST_GROWTH * reruns->own_launches + SPARE_LAUNCHES;
    Rerun outcome = {.worst.argument = -1, .error = NAN};
    bool has_run = attempt_run(&attempt), has_returned = has_run && attempt_returned(&attempt);
    if (has_returned && !running->is_spoiled)
        outcome = (Rerun){attempt_is_right(&attempt), find_worst(&attempt),
                          error_of(&attempt, reruns->watched)};
    reruns->work +=
        running->work + problem_input_bytes(running->problem) / 16 +
        (has_returned ? WORK_OF_A_REQUEST * attempt.result->trace.calls.count : WORK_OF_A_RESTART);
    if (has_run)
        reruns->host_seconds += session_host_seconds(checker->program->session);
    if (has_run && running->is_first)
        reruns->own_launches = attempt.result->trace.counts[CALL_LAUNCH];
    attempt_free(&attempt);
    LIST_FOR_EACH (stand_in, &running->stand_ins)
        tweak_free_kernel(stand_in->copy);
    LIST_FREE(&running->stand_ins);
    return outcome;
}

Rerun rerun(Reruns *reruns, const Problem *problem, Change change) {
    return run(&(Running){.reruns = reruns, .problem = problem, .change = change});
}

void reruns_watch_lines(Reruns *reruns) {
    reruns->watch++;
}

bool reruns_have_idle_line(const Reruns *reruns) {
    const Map *lines = &reruns->own_lines;
    for (const MapEntry *line = lines->entries; line < lines->entries + lines->capacity; line++)
        if (line->name && line->value != reruns->watch)
            return true;
    return false;
}

bool reruns_begin(Reruns *reruns, const Checker *checker, const Problem *problem) {
    *reruns = (Reruns){.problem = problem};
    if (!debugging_open(&reruns->debugging, checker, checker->verdict))
        return false;
    reruns->cores = cores_hold_one();
    Running first = {.reruns = reruns, .problem = problem, .is_first = true};
    bool is_wrong = run(&first).worst.argument >= 0;
    reruns->own_work = first.work;
    reruns->tweaks.is_closed = true;
    return is_wrong || reruns->fault;
}

bool reruns_begin_variant(Reruns *variant, const Reruns *reruns, char *source) {
    Verdict changed = reruns->debugging.spare;
    changed.source = source;
    *variant = (Reruns){.problem = reruns->problem,
                        .own_launches = reruns->own_launches,
                        .own_work = reruns->own_work};
    return debugging_open(&variant->debugging, &reruns->debugging.checker, &changed);
}

void reruns_end(Reruns *reruns) {
    debugging_close(&reruns->debugging);
    if (CPU_COUNT(&reruns->cores))
        cores_release(reruns->cores);
    tweaks_free(&reruns->tweaks);
    LIST_FREE(&reruns->launches);
    map_free(&reruns->own_lines);
}
