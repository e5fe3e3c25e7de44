// Follows a value forwards, and notes where it lay and what put an end to it.
#include "device/execute/lanes.h"
#include "device/record/tape.h"

#include <string.h>

enum { MOST_STAYS = 1 << 16, MOST_DROPS = 1 << 16 };

typedef struct {
    const Record *record;
    FateQuestion question;
    Fate fate;
    Map staying;          // by its first place: 1 + the index of a stay that has not ended
    int best_read;        // how well the fate's read suits the question
    const TapeStep *last; // that worked with it, in these lanes of this warp
    const TapedWarp *last_warp;
    uint32_t last_lanes;
} Watch;

static size_t index_of(const Watch *watch, const TapeStep *step) {
    return (size_t)(step - watch->record->steps.items);
}

static Place place_of(const Stay *stay) {
    return stay->part.array->first_place + (Place)stay->part.offset;
}

// ---- Stays ----

static void begin_stay(Watch *watch, Stay stay) {
    uint64_t *number = map_slot(&watch->staying, place_of(&stay));
    if (*number)
        watch->fate.stays.items[*number - 1].ended = stay.step;
    LIST_PUSH(&watch->fate.stays, stay);
    *number = watch->fate.stays.count;
}

static Stay stay_of_store(const Record *record, const TapeStep *step, const TapedWarp *warp,
                          uint32_t lane) {
    Stay stay = {.part = details_part_at(record, step_place(record, step, lane), step->bytes),
                 .step = (size_t)(step - record->steps.items),
                 .place = details_line(record, step),
                 .by = taped_thread(warp, lane)};
    stay.has_value = details_operand(record, stay.step, 0, lane, &stay.value);
    return stay;
}

// Blocks take turns in the same shared arrays, and each has its own.
static Stay *find_stay(Watch *watch, Place place, const TapedWarp *warp) {
    const uint64_t *number = map_find(&watch->staying, place);
    Stay *stay = number && *number ? &watch->fate.stays.items[*number - 1] : NULL;
    return stay && (!stay->part.array->is_shared ||
                    (stay->by.launch == warp->launch && stay->by.block == warp->block))
               ? stay
               : NULL;
}

static void end_stay(Watch *watch, Stay *stay, const TapeStep *step) {
    stay->ended = index_of(watch, step);
    *map_slot(&watch->staying, place_of(stay)) = 0;
}

static void overwrite(Watch *watch, Stay *stay, const FlowView *view, uint32_t lane) {
    end_stay(watch, stay, view->step);
    stay->ended_at = details_line(watch->record, view->step);
    stay->ended_by = taped_thread(view->warp, lane);
}

static void see_transfer(Watch *watch, const TapeStep *step) {
    const PlaceTransfer *transfer = &watch->record->transfers.items[step->to];
    size_t source = transfer->kind == TRANSFER_COPY ? transfer->other : transfer->place;
    bool reads = transfer->kind == TRANSFER_OUT || transfer->kind == TRANSFER_COPY;
    LIST_FOR_EACH (stay, &watch->fate.stays) {
        if (stay->ended)
            continue;
        stay->is_read |= reads && place_of(stay) - source < transfer->size;
        if (transfer->kind != TRANSFER_OUT && place_of(stay) - transfer->place < transfer->size) {
            end_stay(watch, stay, step);
            stay->ended_site = transfer->site;
        }
    }
}

// ---- A fate ----

static void see_sending(Watch *watch, const TapeStep *step) {
    const PlaceTransfer *transfer = &watch->record->transfers.items[step->to];
    size_t offset = watch->question.position - transfer->other;
    if (transfer->kind == TRANSFER_IN && offset < transfer->size)
        begin_stay(watch,
                   (Stay){.part = details_part_at(watch->record, transfer->place + (Place)offset,
                                                  (uint32_t)watch->question.size),
                          .step = index_of(watch, step)});
}

// Keeps the read if it suits better than those before.
static void see_reader(Watch *watch, const SourcePlace *place, RecordedThread reader) {
    RecordedThread thread = watch->question.thread;
    bool is_near = reader.launch == thread.launch && reader.block == thread.block;
    int suits = 1 + 4 * (place->line == watch->question.line) + is_near +
                (is_near && reader.thread == thread.thread);
    if (suits <= watch->best_read)
        return;
    watch->best_read = suits;
    watch->fate.read_at = place;
    watch->fate.reader = reader;
}

static void see_access(Watch *watch, const FlowView *view, const SourcePlace *place) {
    const TapeStep *step = view->step;
    bool overwrites = step->kind == STEP_STORE && !step->adds;
    FOR_EACH_LANE (lane, overwrites ? step->lanes & ~view->reached : view->reached) {
        for (uint32_t byte = 0; byte < (overwrites ? 1 : step->bytes); byte++) {
            Stay *stay = find_stay(watch, step_place(watch->record, step, lane) + byte, view->warp);
            if (stay && overwrites) {
                overwrite(watch, stay, view, lane);
            } else if (stay) {
                stay->is_read = true;
                stay->is_read_back |=
                    stay->place && threads_are_one(stay->by, taped_thread(view->warp, lane));
                if (!stay->place && place)
                    see_reader(watch, place, taped_thread(view->warp, lane));
            }
        }
    }
    FOR_EACH_LANE (lane, step->kind == STEP_STORE ? view->reached : 0) {
        Stay stay = stay_of_store(watch->record, step, view->warp, lane);
        // A barrier's vote is at a place of no array.
        if (stay.part.offset < stay.part.array->size && watch->fate.stays.count < MOST_STAYS)
            begin_stay(watch, stay);
    }
}

static void see_last_work(Watch *watch, const FlowView *view, const SourcePlace *place) {
    const TapeStep *step = view->step, *last = watch->last;
    Fate *fate = &watch->fate;
    if (last && !view->reached && view->warp == watch->last_warp && last->kind != STEP_STORE &&
        step->kind == last->kind && step->to == last->to && step->to > CELL_FIRST_SLOT &&
        step->lanes & watch->last_lanes)
        fate->is_replaced |= place == fate->last_at;
    // A move between registers may be on any line.
    if (!view->reached || !place || (step->kind == STEP_ASSIGN && step->following == FOLLOW_COPIES))
        return;
    if (!fate->read_at) // by way of a copy on the device
        see_reader(watch, place, taped_thread(view->warp, first_lane(view->reached)));
    fate->last_at = place;
    fate->last_by = taped_thread(view->warp, first_lane(view->reached));
    fate->ends_in_store =
        fate->stays.count && LIST_LAST(&fate->stays)->step == index_of(watch, step);
    fate->is_replaced = false;
    watch->last = step;
    watch->last_warp = view->warp;
    watch->last_lanes = view->reached;
}

static void see_step(void *context, const FlowView *view) {
    Watch *watch = context;
    const TapeStep *step = view->step;
    if (step->kind == STEP_TRANSFER) {
        see_transfer(watch, step);
        see_sending(watch, step);
        return;
    }
    if (view->warp->launch > watch->question.thread.launch) {
        watch->fate.is_read_later |= view->reached != 0;
        return;
    }
    const SourcePlace *place = details_line(watch->record, step);
    if (step->kind == STEP_LOAD || step->kind == STEP_STORE)
        see_access(watch, view, place);
    LaneCell dropped = watch->record->details.steps.items[index_of(watch, step)].dropped;
    FOR_EACH_LANE (lane, dropped ? view->cells[dropped] & step->lanes & ~view->reached : 0)
        if (watch->fate.drops.count < MOST_DROPS)
            LIST_PUSH(&watch->fate.drops,
                      (Drop){index_of(watch, step), taped_thread(view->warp, lane)});
    see_last_work(watch, view, place);
}

Fate record_fate(Record *record, FateQuestion question) {
    Watch watch = {.record = record, .question = question};
    uint8_t *marks = xcalloc(record->crossings.bytes.length + 1, 1);
    memset(marks + question.position, MARK_REACHED, question.size);
    flow_forward(record, marks, (Tracing){question.following, 0}, see_step, &watch);
    LIST_FOR_EACH (crossing, &record->crossings.list)
        for (size_t i = 0; crossing->kind == CROSSING_RETURN && i < crossing->size; i++)
            if (marks[crossing->position + i] & MARK_REACHED)
                LIST_PUSH(&watch.fate.returned, crossing->position + i);
    map_free(&watch.staying);
    free(marks);
    return watch.fate;
}

void fate_free(Fate *fate) {
    LIST_FREE(&fate->stays);
    LIST_FREE(&fate->drops);
    LIST_FREE(&fate->returned);
}

// ---- A value that nothing read ----

static void see_any_access(Watch *watch, const FlowView *view, const RecordedArray *apart_from,
                           uint64_t value) {
    const TapeStep *step = view->step;
    FOR_EACH_LANE (lane, step->lanes) {
        Stay *earlier = find_stay(watch, step_place(watch->record, step, lane), view->warp);
        if (earlier && step->kind == STEP_STORE && !step->adds)
            overwrite(watch, earlier, view, lane);
        else if (earlier)
            earlier->is_read = true;
        if (step->kind != STEP_STORE || step->adds)
            continue;
        Stay stay = stay_of_store(watch->record, step, view->warp, lane);
        if (stay.has_value && stay.value == value && stay.part.array != apart_from &&
            !stay.part.array->is_shared && watch->fate.stays.count < MOST_STAYS)
            begin_stay(watch, stay);
    }
}

Stay record_find_value(const Record *record, const RecordedArray *apart_from, uint64_t value) {
    Watch watch = {.record = record};
    FlowView view = {0};
    LIST_FOR_EACH (step, &record->steps) {
        view.step = step;
        if (step->kind == STEP_WARP)
            view.warp = &record->warps.items[step->to];
        else if (step->kind == STEP_TRANSFER)
            see_transfer(&watch, step);
        else if (view.warp && (step->kind == STEP_LOAD || step->kind == STEP_STORE))
            see_any_access(&watch, &view, apart_from, value);
    }
    Stay first = {0};
    LIST_FOR_EACH (stay, &watch.fate.stays)
        first = !first.place || (first.is_read && !stay->is_read) ? *stay : first;
    map_free(&watch.staying);
    fate_free(&watch.fate);
    return first;
}
