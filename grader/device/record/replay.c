// The counters again, a step at a time, so that a reader can leave some steps out.
#include "device/record/tape.h"

size_t record_warp_count(const Record *record) {
    return record->warps.count;
}

uint64_t record_warp_instructions(const Record *record, size_t warp) {
    return record->warps.items[warp].instructions;
}

void record_clear_flags(Record *record, uint8_t flags) {
    LIST_FOR_EACH (step, &record->steps)
        step->flags &= ~flags;
}

static void count(SimLineCounters *line, const TapeStep *step, uint32_t elements) {
    SimTraffic *traffic[] = {&line->global_loads,   &line->global_stores,  &line->global_atomics,
                             &line->shared_loads,   &line->shared_stores,  &line->shared_atomics,
                             &line->constant_loads, &line->texture_fetches};
    uint64_t threads = count_lanes(step->lanes);
    if (step->counting <= COUNTS_FETCH)
        *traffic[step->counting - COUNTS_GLOBAL_LOAD] =
            (SimTraffic){1, threads, threads * elements * step->bytes, step->transactions,
                         step->ideal_transactions};
    line->branches = step->counting == COUNTS_BRANCH;
    line->divergent_branches = line->branches && step->transactions;
    line->barriers = step->counting == COUNTS_BARRIER;
    line->shuffles = step->counting == COUNTS_SHUFFLE;
}

void record_replay(const Record *record, void (*visit)(void *context, const RecordedStep *step),
                   void *context) {
    const TapeStep *end = record->steps.items + record->steps.count;
    size_t number = 0;
    LIST_FOR_EACH (step, &record->steps) {
        number = step->kind == STEP_WARP ? step->to : number;
        if (!step->counting || step->is_continued)
            continue;
        const TapedWarp *warp = &record->warps.items[number];
        RecordedStep seen = {.launch = warp->launch,
                             .block = warp->block,
                             .first_thread = warp->index * WARP_SIZE,
                             .lanes = step->lanes,
                             .warp = number,
                             .flags = step->flags,
                             .counters.place = record->lines.items[step->line]};
        uint32_t elements = 1;
        for (; step + elements < end && step[elements].is_continued; elements++)
            seen.flags |= step[elements].flags;
        count(&seen.counters, step, elements);
        visit(context, &seen);
    }
}
