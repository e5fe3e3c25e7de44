// Which arrays a call's kernels store to and read, and which their code could.
#include "device/execute/lanes.h"
#include "device/record/tape.h"

static RecordedAccesses list_accesses(const Record *record, const RecordedArray *array,
                                      StepKind kind) {
    RecordedAccesses stores = {0};
    const TapedWarp *warp = record->warps.items;
    LIST_FOR_EACH (step, &record->steps) {
        warp = step->kind == STEP_WARP ? &record->warps.items[step->to] : warp;
        FOR_EACH_LANE (lane, step->kind == kind ? step->lanes : 0) {
            Place offset = step_place(record, step, lane) - array->first_place;
            if (offset < array->size && stores.count < RECORD_MOST_LISTED)
                LIST_PUSH(&stores,
                          (RecordedAccess){taped_thread(warp, lane), details_line(record, step),
                                           offset, step->bytes});
        }
    }
    return stores;
}

RecordedAccesses record_stores_to(const Record *record, const RecordedArray *array) {
    return list_accesses(record, array, STEP_STORE);
}

RecordedAccesses record_reads_of(const Record *record, const RecordedArray *array) {
    return list_accesses(record, array, STEP_LOAD);
}

// Any access may be to an array that did not come as a plain parameter of the first launch alone.
static uint64_t possible_bits(const RecordedArray *array) {
    return array->parameter_bits && !array->passed_to ? array->parameter_bits | NO_PARAMETER
                                                      : UINT64_MAX;
}

bool record_may_store(const Record *record, const RecordedArray *array) {
    return record->details.may_store & possible_bits(array);
}

bool record_may_read(const Record *record, const RecordedArray *array) {
    if (record->details.may_read & possible_bits(array))
        return true;
    LIST_FOR_EACH (step, &record->steps)
        FOR_EACH_LANE (lane, step->kind == STEP_LOAD ? step->lanes : 0)
            if (step_place(record, step, lane) - array->first_place < array->size)
                return true;
    return false;
}
