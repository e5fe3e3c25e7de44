#include "host/predict/code.h"

#include "base/map.h"

#include <math.h>
#include <string.h>

// An operation of PTX that a stretch has copies of.
typedef struct Witness {
    uint32_t op, copies;
    bool is_doubtful;       // its copies are hard to count, or may run more often than it did
    bool has_own_branches;  // so its parts lie in several stretches
    bool has_later_version; // as where a loop is followed by one for its last few rounds
    double runs;            // what it says, while counting
} Witness;

// ---- Stretches ----

static bool is_jump(const SassInstruction *sass) {
    return !sass->is_guarded && sass->flow != FLOW_ON && sass->flow != FLOW_CALL;
}

// For each instruction, the end of the loop that starts there, or 0. A function may run any number
// of times, so it counts as one. Rare cases that lie behind the last exit and jump back do not.
static uint32_t *find_loops(const MachineCode *code) {
    uint32_t count = (uint32_t)code->instructions.count, *ends = xcalloc(count + 1, sizeof *ends);
    uint32_t behind = 0;
    for (uint32_t i = 0; i < count; i++)
        if (code->instructions.items[i].sass.flow == FLOW_EXIT)
            behind = code->instructions.items[i].sass.is_guarded ? count : i + 1;
    for (uint32_t i = 0, function = behind; i < count; i++) {
        const SassInstruction *sass = &code->instructions.items[i].sass;
        bool rejoins = i >= behind && sass->target < behind;
        if (sass->flow == FLOW_BRANCH && sass->target < i && !rejoins)
            ends[sass->target] = i + 1;
        if (sass->flow == FLOW_RETURN && is_jump(sass) && function <= i) {
            ends[function] = i + 1;
            function = i + 1;
        }
    }
    return ends;
}

static uint32_t open_stretch(MachineCode *code, uint32_t parent, uint32_t start, uint32_t end,
                             bool is_loop) {
    Stretch *stretches = code->stretches.items;
    // A loop stays in one piece, even if a branch leads into the middle of it.
    for (; is_loop && parent && stretches[parent].end < end && !stretches[parent].is_loop;
         parent = stretches[parent].parent)
        stretches[parent].end = start;
    end = end < stretches[parent].end ? end : stretches[parent].end;
    LIST_PUSH(&code->stretches, (Stretch){start, end, parent, .is_loop = is_loop});
    return (uint32_t)code->stretches.count - 1;
}

static void find_stretches(MachineCode *code) {
    uint32_t count = (uint32_t)code->instructions.count, *loop_ends = find_loops(code), open = 0;
    LIST_PUSH(&code->stretches, (Stretch){.end = count});
    for (uint32_t i = 0; i < count; i++) {
        while (code->stretches.items[open].end <= i)
            open = code->stretches.items[open].parent;
        const CodeInstruction *last = &code->instructions.items[i ? i - 1 : 0];
        Stretch *stretch = &code->stretches.items[open];
        uint32_t skipped_to = last->sass.flow == FLOW_BRANCH   ? last->sass.target
                              : last->sass.flow >= FLOW_RETURN ? count
                                                               : 0;
        if (i && open && is_jump(&last->sass) && last->stretch == open && !stretch->is_loop) {
            skipped_to = stretch->end; // the next case, beside this one
            stretch->end = i;
            open = stretch->parent;
        }
        if (i && skipped_to > i)
            open = open_stretch(code, open, i, skipped_to, false);
        if (loop_ends[i])
            open = open_stretch(code, open, i, loop_ends[i], true);
        code->instructions.items[i].stretch = open;
        code->stretches.items[open].has_call |= code->instructions.items[i].sass.flow == FLOW_CALL;
    }
    free(loop_ends);
}

// ---- Witnesses ----

static bool is_among(const char *opcode, const char *const *names) {
    while (*names && !starts_with(opcode, *names))
        names++;
    return *names != NULL;
}

static int by_op_and_place(const void *left, const void *right) {
    const CodeInstruction *a = left, *b = right;
    return a->op != b->op             ? (a->op > b->op) - (a->op < b->op)
           : a->stretch != b->stretch ? (a->stretch > b->stretch) - (a->stretch < b->stretch)
                                      : a->sass.opcode - b->sass.opcode;
}

// From one operation's instructions in one stretch, sorted by opcode. Most operations become one
// instruction, and perhaps some moves and spills. A division becomes many, of which some kind comes
// only once.
static Witness witness_of(const CodeInstruction *first, const CodeInstruction *end,
                          const char *opcode) {
    static const char *const branching[] = {"div", "rem", "sqrt", "rcp", "atom", "red.", NULL};
    static const char *const local[] = {"ld.local", "st.local", NULL};
    bool may_be_local = is_among(opcode, local);
    uint32_t most = 0, fewest = UINT32_MAX, guarded = 0;
    for (const CodeInstruction *at = first; at < end;) {
        uint32_t alike = 0;
        for (uint16_t kind = at->sass.opcode; at < end && at->sass.opcode == kind; at++) {
            alike += !at->sass.is_move && (at->sass.unit != UNIT_LOCAL || may_be_local);
            guarded += at->sass.is_guarded && at->sass.flow == FLOW_ON;
        }
        most = alike > most ? alike : most;
        fewest = alike && alike < fewest ? alike : fewest;
    }
    bool has_own_branches = is_among(opcode, branching);
    bool is_wide = !is_among(opcode, (const char *[]){"ld", "st", NULL}) &&
                   ends_with(opcode, "64") && !ends_with(opcode, "f64");
    return (Witness){.op = first->op,
                     .copies = !most              ? 1
                               : has_own_branches ? fewest
                                                  : most,
                     .is_doubtful = !most || guarded || is_wide || has_own_branches,
                     .has_own_branches = has_own_branches};
}

// A tile's operation becomes several alike instructions, as many as its smallest version has.
static void add_witnesses(MachineCode *code, const CodeInstruction *first,
                          const CodeInstruction *end, const char *opcode) {
    uint32_t smallest = UINT32_MAX;
    for (const CodeInstruction *at = first, *next = first; at < end; at = next) {
        while (next < end && next->stretch == at->stretch)
            next++;
        Witness witness = witness_of(at, next, opcode);
        witness.has_later_version =
            end[-1].stretch != at->stretch &&
            code->stretches.items[end[-1].stretch].start >= code->stretches.items[at->stretch].end;
        smallest = !witness.is_doubtful && witness.copies < smallest ? witness.copies : smallest;
        LIST_PUSH(&code->stretches.items[at->stretch].witnesses, witness);
    }
    for (const CodeInstruction *at = first; at < end && starts_with(opcode, "wmma"); at++) {
        Witness *witness = LIST_LAST(&code->stretches.items[at->stretch].witnesses);
        if ((at == first || at->stretch != at[-1].stretch) && !witness->is_doubtful)
            witness->copies /= smallest;
    }
}

static void find_witnesses(MachineCode *code, const Sample *sample) {
    size_t count = code->instructions.count;
    CodeInstruction *sorted = xcalloc(count + 1, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = code->instructions.items[i];
    qsort(sorted, count, sizeof *sorted, by_op_and_place);
    for (size_t first = 0, end = 0; first < count && sorted[first].op != NO_OP; first = end) {
        while (end < count && sorted[end].op == sorted[first].op)
            end++;
        add_witnesses(code, sorted + first, sorted + end, sample->ops[sorted[first].op].opcode);
    }
    free(sorted);
}

MachineCode code_new(const CubinKernel *kernel, const Sample *sample) {
    MachineCode code = {.registers = kernel->registers,
                        .frame_bytes = kernel->frame_bytes,
                        .op_count = sample->op_count};
    Map op_at_line = {0};
    for (uint32_t op = 0; op < sample->op_count; op++)
        if (sample->ops[op].ptx_line)
            *map_slot(&op_at_line, sample->ops[op].ptx_line) = op;
    for (uint32_t i = 0; i < kernel->instructions.count; i++) {
        SassInstruction sass = sass_decode(kernel, i);
        if (sass.flow == FLOW_BRANCH && sass.target == i && !sass.is_guarded)
            break; // only padding follows
        const uint64_t *op = map_find(&op_at_line, sass.ptx_line);
        LIST_PUSH(&code.instructions, (CodeInstruction){sass, .op = op ? (uint32_t)*op : NO_OP});
    }
    map_free(&op_at_line);
    find_stretches(&code);
    find_witnesses(&code, sample);
    return code;
}

void code_free(MachineCode *code) {
    LIST_FOR_EACH (stretch, &code->stretches)
        LIST_FREE(&stretch->witnesses);
    LIST_FREE(&code->stretches);
    LIST_FREE(&code->instructions);
}

// ---- Counting ----

static int by_runs(const void *left, const void *right) {
    const Witness *a = left, *b = right;
    return a->is_doubtful != b->is_doubtful ? a->is_doubtful - b->is_doubtful
                                            : (a->runs > b->runs) - (a->runs < b->runs);
}

// ptxas moves instructions between stretches, so no one witness is to be trusted. This is their
// median, by copies, leaving out the doubtful ones unless there are no others.
static const Witness *hear_witnesses(const Stretch *stretch, const double *executions) {
    Witness *witnesses = stretch->witnesses.items;
    LIST_FOR_EACH (witness, &stretch->witnesses)
        witness->runs = executions[witness->op] / witness->copies;
    qsort(witnesses, stretch->witnesses.count, sizeof *witnesses, by_runs);
    uint32_t copies = 0, passed = 0;
    LIST_FOR_EACH (witness, &stretch->witnesses)
        copies += witness->is_doubtful == witnesses->is_doubtful ? witness->copies : 0;
    const Witness *median = witnesses;
    while (2 * (passed += median->copies) < copies)
        median++;
    return median;
}

// What is no loop runs at most once in each round of the loop around it.
static double most_runs(const MachineCode *code, const double *runs, uint32_t index) {
    while (index && !code->stretches.items[index].is_loop)
        index = code->stretches.items[index].parent;
    return runs[index];
}

static double count_stretch(const MachineCode *code, const Stretch *stretch, const double *runs,
                            const double *executions) {
    double entries = runs[stretch->parent];
    if (!stretch->witnesses.count)
        return stretch->is_loop ? 0 : entries;
    const Witness *median = hear_witnesses(stretch, executions);
    if (median->has_own_branches)
        return stretch->has_call ? 0 : fmin(median->runs, entries);
    if (!stretch->is_loop)
        return fmin(median->runs, most_runs(code, runs, stretch->parent));
    if (median->has_later_version && median->copies > 1 && entries > 0)
        return floor(median->runs / entries + 1e-6) * entries;
    return median->runs;
}

double *code_count(const MachineCode *code, double *executions, double warps) {
    double *runs = xcalloc(code->stretches.count, sizeof *runs);
    LIST_FOR_EACH (stretch, &code->stretches) {
        size_t index = (size_t)(stretch - code->stretches.items);
        runs[index] = index ? count_stretch(code, stretch, runs, executions) : warps;
        LIST_FOR_EACH (witness, &stretch->witnesses)
            if (!witness->has_own_branches)
                executions[witness->op] =
                    fmax(0, executions[witness->op] - runs[index] * witness->copies);
    }
    // What ran was reached.
    for (size_t index = code->stretches.count - 1; index > 0; index--) {
        const Stretch *stretch = &code->stretches.items[index];
        double *entries = &runs[stretch->parent];
        if (!stretch->is_loop || *entries == 0)
            *entries = fmax(*entries, fmin(runs[index], most_runs(code, runs, stretch->parent)));
    }
    return runs;
}
