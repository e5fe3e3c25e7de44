// Goes back along one thread's steps, from a branch to the comparison that decided it.
#include "device/record/tape.h"

#include <math.h>
#include <string.h>

// The compiler merges the conditions of so many lines into one branch, on the first one's line. A
// comparison on any other line is one that it has moved or reused.
enum { MOST_MERGED_LINES = 4 };

typedef struct {
    const Record *record;
    const TapeStep *step;
    uint32_t warp, lane;
} Trail;

static size_t index_of(const Trail *trail) {
    return (size_t)(trail->step - trail->record->steps.items);
}

static const StepDetail *detail_of(const Trail *trail) {
    return &trail->record->details.steps.items[index_of(trail)];
}

// From the start of one of the warp's turns to the last step of its turn before.
static void pass_other_warps(Trail *trail) {
    const TapeStep *end = trail->step;
    for (const TapeStep *step = end - 1; step->kind != STEP_WARP || step->to != trail->warp; step--)
        end = step->kind == STEP_WARP ? step : end;
    trail->step = end - 1;
}

static bool find_setter(Trail *trail, LaneCell cell) {
    while (cell && trail->step->kind != STEP_START) {
        for (trail->step--; trail->step->kind == STEP_WARP;)
            pass_other_warps(trail);
        const TapeStep *step = trail->step;
        if (step->lanes >> trail->lane & 1 && step->to == cell &&
            step->following != FOLLOW_CONTROL &&
            (step->kind == STEP_ASSIGN || step->kind == STEP_LOAD))
            return true;
    }
    return false;
}

static bool passes_on(const Trail *trail) {
    const char *opcode = detail_of(trail)->opcode ?: "";
    bool widens = starts_with(opcode, "cvt.") &&
                  strstr("s64.s32 u64.u32 s32.s16 u32.u16", opcode + strlen("cvt."));
    return trail->step->kind == STEP_ASSIGN && !trail->step->adds &&
           (trail->step->following == FOLLOW_COPIES || widens);
}

static bool find_origin(Trail *trail, LaneCell cell) {
    bool is_set = find_setter(trail, cell);
    while (is_set && passes_on(trail))
        is_set = find_setter(trail, trail->step->from[0]);
    return is_set;
}

// By a plain load, or for a parameter, by none.
static ArrayPart part_read_at(const Trail *trail) {
    const TapeStep *step = trail->step;
    if (step->kind != STEP_LOAD || !starts_with(detail_of(trail)->opcode ?: "ld", "ld"))
        return (ArrayPart){0};
    return details_part_at(trail->record, step_place(trail->record, step, trail->lane),
                           step->bytes);
}

static double read_as(const char *opcode, uint64_t bits) {
    const char *type = strrchr(opcode, '.') + 1;
    int spare = 64 - (int)strtol(type + 1, NULL, 10);
    if (equal(type, "f32"))
        return *(float *)memcpy(&(float){0}, &bits, sizeof(float));
    if (equal(type, "f64"))
        return *(double *)memcpy(&(double){0}, &bits, sizeof(double));
    if (!strchr("sub", *type) || spare < 0 || spare > 56)
        return NAN;
    return *type == 'u' ? (double)(bits << spare >> spare)
                        : (double)((int64_t)(bits << spare) >> spare);
}

static Compared describe_side(Trail trail, size_t side) {
    static const char *const built_ins[] = {
        "threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x", "blockIdx.y", "blockIdx.z",
        "blockDim.x",  "blockDim.y",  "blockDim.z",  "gridDim.x",  "gridDim.y",  "gridDim.z"};
    const StepDetail *detail = detail_of(&trail);
    uint64_t bits;
    Compared compared = {.is_constant = detail->filled[side] == FILLED_CONSTANT, .value = NAN};
    if (details_operand(trail.record, index_of(&trail), side, trail.lane, &bits))
        compared.value = read_as(detail->opcode, bits);
    if (detail->filled[side] >= FILLED_THREAD_INDEX)
        compared.built_in = built_ins[detail->filled[side] - FILLED_THREAD_INDEX];
    if (detail->filled[side] || !find_origin(&trail, trail.step->from[side]))
        return compared;
    Trail sum = trail;
    detail = detail_of(&sum);
    if (equal(detail->opcode ?: "", "add.s32") && detail->filled[1] == FILLED_CONSTANT &&
        details_operand(sum.record, index_of(&sum), 1, sum.lane, &bits) &&
        find_origin(&sum, sum.step->from[0]) && part_read_at(&sum).array) {
        compared.addend = (int32_t)bits;
        trail = sum;
    }
    compared.part = part_read_at(&trail);
    return compared;
}

// The opposite of what the comparison found, whichever way round the compiler wrote it.
static const char *relation_needed(const char *opcode, double left, double right) {
    char test[3] = {opcode[strlen("setp.")], opcode[strlen("setp.") + 1]};
    if (isnan(left) || isnan(right))
        return NULL;
    if (strstr("lt ge lo hs", test))
        return left < right ? ">=" : "<";
    if (strstr("gt le hi ls", test))
        return left > right ? "<=" : ">";
    return !strstr("eq ne", test) ? NULL : left == right ? "!=" : "==";
}

static void describe_comparison(const Trail *trail, Condition *condition) {
    const char *opcode = detail_of(trail)->opcode;
    if (!starts_with(opcode, "setp.") || trail->step->from[2] || strstr(opcode, "f16"))
        return;
    for (size_t side = 0; side < 2; side++)
        condition->sides[side] = describe_side(*trail, side);
    condition->relation =
        relation_needed(opcode, condition->sides[0].value, condition->sides[1].value);
    condition->comparison = trail->step->to;
    condition->is_real = strstr(opcode, ".f");
    const SourcePlace *place = details_line(trail->record, trail->step);
    if (place && condition->place && place->line > condition->place->line &&
        place->line <= condition->place->line + MOST_MERGED_LINES)
        condition->place = place;
}

// Of `a || b` or `a && b`, the side that settles the matter by itself. -1 if neither or both do.
static int find_deciding_side(const Trail *trail, Condition *condition) {
    const char *opcode = detail_of(trail)->opcode;
    uint64_t values[2];
    if (!details_operand(trail->record, index_of(trail), 1, trail->lane, &values[1]))
        return 0;
    bool is_or = equal(opcode, "or.pred");
    if (!(is_or || equal(opcode, "and.pred")) ||
        !details_operand(trail->record, index_of(trail), 0, trail->lane, &values[0]))
        return -1;
    bool first = !values[0] != is_or, second = !values[1] != is_or;
    condition->has_several_reasons = first && second;
    return first == second ? -1 : second;
}

Condition record_condition(const Record *record, size_t step, RecordedThread thread) {
    Trail trail = {
        .record = record, .step = &record->steps.items[step], .lane = thread.thread % WARP_SIZE};
    trail.warp = step_warp(trail.step);
    while (trail.step->following != FOLLOW_CONTROL)
        trail.step++;
    Condition condition = {.place = details_line(record, trail.step)};

    for (int side = 0; side >= 0 && find_setter(&trail, trail.step->from[side]);) {
        if (!detail_of(&trail)->opcode || trail.step->kind != STEP_ASSIGN)
            break;
        if (!ends_with(detail_of(&trail)->opcode, ".pred")) {
            describe_comparison(&trail, &condition);
            break;
        }
        side = find_deciding_side(&trail, &condition);
    }
    return condition;
}
