#include "judge/why/reruns.h"

#include "device/decode/program.h"

#include <math.h>

enum {
    MOST_GROWTH = 4, // of the work and the launches, over the unchanged call's
    SPARE_WORK = 150000,
    SPARE_WORK_ELSEWHERE = 20 << 20, // in a call of other sizes
    SPARE_LAUNCHES = 8,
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
        launch_changes_list(reruns, event);
    } else {
        uint64_t spare = has_same_sizes(running) ? SPARE_WORK : SPARE_WORK_ELSEWHERE;
        launch->instruction_budget = MOST_GROWTH * reruns->own_work + spare;
    }
    if (running->change.launch && launch_change_is_for(running->change.launch, event))
        launch_change_apply(running->change.launch, running->problem, event);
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
    reruns->fault_at = tweaks_keep_place(&reruns->tweaks, overrun->place);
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
