// A guard that does its job also keeps threads from elements: the one past a row's end would reach
// the next row's first. So most of this is about which conditions are not to blame.
#include "judge/why/refusals.h"

#include <math.h>
#include <string.h>

enum { MOST_JUDGED = 64, MOST_COMPARED = 512 };

typedef struct {
    Inquest *inquest;
    Experiment experiment;
    const Skips *skips;
    const WantedRead *reads;      // NULL if it is about the store
    Map stored;                   // the offsets that other stores went to
    const RecordedThread *holder; // if not NULL, only its block counts
    Map last_steps;               // by thread: its last in the element's lineage
} Hearing;

static uint64_t key_of(RecordedThread thread) {
    return (uint64_t)thread.launch << 48 ^ thread.block << 10 ^ thread.thread;
}

static Condition condition_of(const Hearing *hearing, const Skip *skip) {
    return record_condition(hearing->experiment.attempt.record, skip->step, skip->by);
}

static bool are_alike(const Condition *a, const Condition *b) {
    return a->place == b->place && a->comparison == b->comparison && a->relation == b->relation &&
           a->has_several_reasons == b->has_several_reasons &&
           (!a->relation ||
            (a->sides[0].value == b->sides[0].value && a->sides[1].value == b->sides[1].value));
}

// ---- Conditions that are not to blame ----

static bool tests_data(const Condition *condition) {
    const RecordedArray *array = condition->sides[0].part.array;
    return array && !array->is_parameter;
}

// The same comparison of the same numbers keeps a thread inside the array, or from an element that
// another has stored. For the second, any numbers do at a loop's end or in a test of the data:
// those share out the work.
static bool does_its_job(const Hearing *hearing, const Skip *skip, const Condition *condition) {
    int compared = 0;
    LIST_FOR_EACH (other, hearing->skips) {
        bool is_doubled = other->target == SKIP_INSIDE && map_find(&hearing->stored, other->offset);
        if (other->branch != skip->branch || other->by.launch != skip->by.launch ||
            other->sought != skip->sought ||
            !(is_doubled || (other->target == SKIP_OUTSIDE && !skip->ends_loop)))
            continue;
        if (is_doubled && (skip->ends_loop || tests_data(condition)))
            return true;
        Condition its = condition_of(hearing, other);
        if (are_alike(&its, condition) || compared++ > MOST_COMPARED)
            return compared <= MOST_COMPARED;
    }
    return false;
}

static bool has_read_just_before(const Hearing *hearing, const Skip *skip) {
    ArrayPart part = hearing->reads[skip->sought].stay.part;
    RecordedAccesses reads = record_reads_of(hearing->inquest->recorded.attempt.record, part.array);
    bool has_read = false;
    LIST_FOR_EACH (read, &reads)
        has_read |=
            threads_are_one(read->by, skip->by) && read->offset + read->bytes == part.offset;
    LIST_FREE(&reads);
    return has_read;
}

// The thread has run off the end of a matrix's row, and only so would have come to the element.
static bool ends_row(const Hearing *hearing, const Skip *skip, const Condition *condition) {
    const Argument *result = hearing->inquest->answer->array;
    const WantedRead *read = hearing->reads ? &hearing->reads[skip->sought] : NULL;
    size_t index = read ? read->index : hearing->inquest->index;
    size_t columns = read ? read->columns : result->is_matrix ? result->columns : 0;
    if (hearing->holder || !columns || index < columns)
        return false;
    for (int i = 0; condition->relation && i < 2; i++) {
        double column = condition->sides[!i].value;
        if (condition->sides[i].value == (double)columns && column >= (double)columns &&
            column <= (double)index && (size_t)column % columns == index % columns)
            return true;
    }
    return index % columns == 0 && columns > 1 &&
           (read ? has_read_just_before(hearing, skip) : skip->ends_loop || skip->skips_loop);
}

static bool has_a_part(const Hearing *hearing, const Skip *skip) {
    const uint64_t *last = map_find(&hearing->last_steps, key_of(skip->by));
    return last && *last > skip->time;
}

static bool would_have_read(const Hearing *hearing, const Skip *skip) {
    const WantedRead *wanted = &hearing->reads[skip->sought];
    const Stay *stay = &wanted->stay;
    return skip->time > stay->step && (!stay->ended || skip->time < stay->ended) &&
           (!wanted->line || skip->line == wanted->line) &&
           (!stay->part.array->is_shared || threads_share_block(skip->by, stay->by));
}

static bool is_to_blame(const Hearing *hearing, const Skip *skip) {
    Condition condition = condition_of(hearing, skip);
    // A loop with too few rounds may well lack the guards that its last one would need.
    bool is_readers_loop = hearing->reads && (skip->ends_loop || skip->skips_loop);
    return condition.place && condition.place->line && !condition.has_several_reasons &&
           !ends_row(hearing, skip, &condition) &&
           (is_readers_loop || !does_its_job(hearing, skip, &condition));
}

// ---- The search ----

static bool is_candidate(const Hearing *hearing, const Skip *skip, bool may_be_lone) {
    if (!hearing->reads)
        return !hearing->holder || threads_share_block(skip->by, *hearing->holder);
    return would_have_read(hearing, skip) &&
           (may_be_lone ? hearing->reads[skip->sought].is_lone
                        : skip->reaches_goal || has_a_part(hearing, skip));
}

static const Skip *find_hit(const Hearing *hearing, bool may_be_lone) {
    int judged = 0;
    LIST_FOR_EACH (skip, hearing->skips)
        if (skip->target == SKIP_TO_SOUGHT && is_candidate(hearing, skip, may_be_lone) &&
            judged++ < MOST_JUDGED && is_to_blame(hearing, skip))
            return skip;
    return NULL;
}

// For an array without any access. A stencil's thread has several reads that it is right to skip.
static const Skip *find_first_stray(const Hearing *hearing) {
    const Skip *first = NULL;
    Condition condition = {0};
    LIST_FOR_EACH (skip, hearing->skips) {
        if (skip->sought || (first && !(hearing->reads && threads_are_one(skip->by, first->by))) ||
            (hearing->reads && !has_a_part(hearing, skip)))
            continue;
        Condition its = condition_of(hearing, skip);
        if (first && !are_alike(&its, &condition))
            return NULL;
        first = first ? first : skip;
        condition = its;
    }
    return first;
}

// Where a thread's one access is to the element before, it is the next thread's turn.
static const Skip *find_next_stray(const Hearing *hearing, const RecordedAccesses *made,
                                   ArrayPart part) {
    const RecordedAccess *before = NULL;
    LIST_FOR_EACH (access, made)
        before = access->offset + access->bytes == part.offset ? access : before;
    if (!before)
        return NULL;
    RecordedThread next = {before->by.launch, before->by.block, before->by.thread + 1};
    size_t count;
    if (next.thread %
            record_launches(hearing->experiment.attempt.record, &count)[next.launch].block.x ==
        0)
        return NULL;
    LIST_FOR_EACH (access, made)
        if (access != before &&
            (threads_are_one(access->by, before->by) || threads_are_one(access->by, next)))
            return NULL;
    LIST_FOR_EACH (skip, hearing->skips)
        if (!skip->sought && threads_are_one(skip->by, next))
            return skip->target == SKIP_OUTSIDE && before->place &&
                           skip->line == before->place->line
                       ? skip
                       : NULL;
    return NULL;
}

// `made` are the accesses that there were to the part's array; NULL if only a hit will do.
static const Skip *find_skip(const Hearing *hearing, const RecordedAccesses *made, ArrayPart part) {
    const Skip *skip = find_hit(hearing, false);
    skip = skip || !hearing->reads ? skip : find_hit(hearing, true);
    if (skip || !made)
        return skip;
    skip = made->count ? find_next_stray(hearing, made, part) : find_first_stray(hearing);
    Condition condition = skip ? condition_of(hearing, skip) : (Condition){0};
    return condition.place && condition.place->line &&
                   !(made->count && ends_row(hearing, skip, &condition))
               ? skip
               : NULL;
}

// A compiler counts a loop's rounds in its own way, and walks through arrays by address.
static bool is_compilers_own(const Skip *skip, const Condition *condition) {
    const Compared *sides = condition->sides;
    // Unrolling asks whether 4 rounds are left, as in `n - 1 >= 3`.
    if (sides[0].addend != 0 && sides[1].is_constant)
        return true;
    if (!condition->relation || sides[0].part.array || sides[1].part.array || sides[0].built_in ||
        sides[1].built_in)
        return false;
    return (!condition->is_real && fmax(fabs(sides[0].value), fabs(sides[1].value)) > 1e9) ||
           ((skip->ends_loop || skip->skips_loop) &&
            (strchr("=!", *condition->relation) || sides[0].is_constant || sides[1].is_constant));
}

static Refusal describe(const Hearing *hearing, const Skip *skip) {
    Explanation *explanation = hearing->inquest->explanation;
    Condition condition = condition_of(hearing, skip);
    Text comparison = {0};
    if (!is_compilers_own(skip, &condition))
        name_comparison(&comparison, &condition);
    return (Refusal){.place = explanation_keep_place(explanation, condition.place),
                     .by = skip->by,
                     .comparison = explanation_take(explanation, &comparison),
                     .wanted = skip->sought,
                     .is_astray = skip->target == SKIP_INSIDE || skip->target == SKIP_OUTSIDE};
}

static Refusal hear(Hearing *hearing, const SoughtByte *sought, size_t count,
                    const RecordedAccesses *made) {
    Inquest *inquest = hearing->inquest;
    ArrayPart own = inquest->lineage.nodes.items->part;
    RecordOptions options = {.follows_values = true,
                             .keeps_details = true,
                             .sought = sought,
                             .sought_count = count,
                             .seeks_stores = !hearing->reads,
                             .goal = &(SoughtByte){own.array->first_place, own.offset}};
    if (inquest->checker->is_stopped || inquest->recorded.attempt.has_several_threads)
        return (Refusal){0};
    hearing->experiment =
        experiment_run(inquest->checker, inquest->problem, options, &inquest->recorded);
    hearing->skips = record_skips(hearing->experiment.attempt.record);
    bool is_recorded =
        hearing->experiment.has_returned && record_has_flow(hearing->experiment.attempt.record);
    const Skip *skip =
        is_recorded ? find_skip(hearing, made, hearing->reads ? hearing->reads->stay.part : own)
                    : NULL;
    Refusal refusal = skip ? describe(hearing, skip) : (Refusal){0};
    experiment_free(&hearing->experiment);
    return refusal;
}

Refusal refusal_of_read(Inquest *inquest, const WantedRead *wanted, size_t count) {
    Hearing hearing = {.inquest = inquest, .reads = wanted};
    LIST_FOR_EACH (node, &inquest->lineage.nodes)
        if (node->opcode && !*map_slot(&hearing.last_steps, key_of(node->by)))
            *map_slot(&hearing.last_steps, key_of(node->by)) = node->step;
    SoughtByte *sought = xcalloc(count, sizeof *sought);
    for (size_t i = 0; i < count; i++)
        sought[i] =
            (SoughtByte){wanted[i].stay.part.array->first_place, wanted[i].stay.part.offset};
    RecordedAccesses reads =
        record_reads_of(inquest->recorded.attempt.record, wanted->stay.part.array);
    Refusal refusal = hear(&hearing, sought, count, wanted->stay.place ? NULL : &reads);
    LIST_FREE(&reads);
    free(sought);
    map_free(&hearing.last_steps);
    return refusal;
}

Refusal refusal_of_store(Inquest *inquest, const RecordedAccesses *stores) {
    Hearing hearing = {.inquest = inquest};
    LIST_FOR_EACH (store, stores)
        map_slot(&hearing.stored, store->offset);
    ArrayPart part = inquest->lineage.nodes.items->part;
    Refusal refusal =
        hear(&hearing, &(SoughtByte){part.array->first_place, part.offset}, 1, stores);
    map_free(&hearing.stored);
    return refusal;
}

Refusal refusal_of_handing_on(Inquest *inquest, ArrayPart part, RecordedThread holder) {
    Hearing hearing = {.inquest = inquest, .holder = &holder};
    return hear(&hearing, &(SoughtByte){part.array->first_place, part.offset}, 1, NULL);
}

void refusal_append(Text *out, const Inquest *inquest, const Refusal *refusal, const char *deed) {
    text_printf(out, " The condition on line %d kept ", refusal->place.line);
    inquest->explanation->condition_line = refusal->place.line;
    name_thread(out, inquest->recorded.attempt.record, refusal->by);
    text_printf(out, " from %s%s.", deed, refusal->comparison);
    if (refusal->is_astray)
        text_append(out, " Its index would not have been the right one either.");
}
