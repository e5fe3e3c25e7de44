// Traces along the tape. A cell holds the lanes that a trace has reached, and a place a mark.
#include "device/memory/pages.h"
#include "device/record/tape.h"

typedef struct {
    Record *record;
    Tracing tracing;
    uint8_t *marks, *places;
    uint32_t *seats, *cells; // all warps' cells, and the current one's
    size_t cell_count;
    bool is_relayed; // all that was returned earlier is reached
} Flow;

static Flow flow_new(Record *record, uint8_t *marks, Tracing tracing) {
    return (Flow){.record = record,
                  .tracing = tracing,
                  .marks = marks,
                  .places = pages_alloc(record->place_count + 1),
                  .seats = xcalloc(record->most_cells + 1, sizeof(uint32_t))};
}

static void flow_free(Flow *flow) {
    pages_free(flow->places, flow->record->place_count + 1);
    free(flow->seats);
}

static void take_seat(Flow *flow, const TapeStep *step) {
    const TapedWarp *warp = &flow->record->warps.items[step_warp(step)];
    flow->cell_count = flow->record->cells_per_seat.items[warp->launch];
    flow->cells = flow->seats + warp->seat * flow->cell_count;
}

// Each size has its own copy of these, in which the calls become single moves.
#define BY_SIZE(bytes, call)                                                                       \
    ((bytes) == 4 ? call(4) : (bytes) == 8 ? call(8) : (bytes) == 1 ? call(1) : call(bytes))

ALWAYS_INLINE uint32_t find_reached(const Flow *flow, const TapeStep *step, size_t bytes) {
    uint32_t reached = 0;
    bool is_uniform = step->access.pattern == PATTERN_UNIFORM;
    FOR_EACH_LANE (lane, is_uniform ? 1 : step->lanes) {
        uint64_t marks = 0;
        memcpy(&marks, flow->places + step_place(flow->record, step, lane), bytes);
        reached |= (uint32_t)(marks != 0) << lane;
    }
    return is_uniform && reached ? step->lanes : reached;
}

static uint32_t reached_lanes(const Flow *flow, const TapeStep *step) {
#define FIND(bytes) find_reached(flow, step, bytes)
    return BY_SIZE(step->bytes, FIND);
}

ALWAYS_INLINE void put_marks(const Flow *flow, const TapeStep *step, uint32_t lanes, uint64_t marks,
                             size_t bytes) {
    FOR_EACH_LANE (lane, step->access.pattern == PATTERN_UNIFORM ? lanes & -lanes : lanes)
        memcpy(flow->places + step_place(flow->record, step, lane), &marks, bytes);
}

// `marks` has one for each byte.
static void mark_lanes(const Flow *flow, const TapeStep *step, uint32_t lanes, uint64_t marks) {
#define PUT(bytes) put_marks(flow, step, lanes, marks, bytes)
    BY_SIZE(step->bytes, PUT);
}

static const uint64_t all_reached = 0x0101010101010101 * MARK_REACHED;

static bool follows(const Flow *flow, Following following) {
    return flow->tracing.following >= following;
}

// ---- Backwards ----

static void transfer_back(Flow *flow, const PlaceTransfer *transfer) {
    uint8_t *places = flow->places + transfer->place, *marks = flow->marks + transfer->other;
    if (transfer->kind == TRANSFER_OUT) {
        for (size_t i = 0; i < transfer->size; i++)
            places[i] |= (marks[i] |= flow->is_relayed) & MARK_REACHED;
        return;
    }
    for (size_t i = 0; i < transfer->size; i++) {
        if (!places[i])
            continue;
        places[i] = 0;
        if (transfer->kind == TRANSFER_COPY) {
            flow->places[transfer->other + i] = MARK_REACHED;
        } else if (transfer->kind == TRANSFER_IN) {
            marks[i] |= MARK_REACHED;
            flow->is_relayed |= marks[i] & MARK_RELAYED;
        }
    }
}

// Returns the lanes in which the step's target was reached, which it no longer is before the step.
static uint32_t take_target(Flow *flow, const TapeStep *step) {
    if (step->kind == STEP_STORE) {
        uint32_t reached = reached_lanes(flow, step);
        mark_lanes(flow, step, step->adds ? 0 : reached, 0);
        return reached;
    }
    LaneCell target = step_target(step);
    uint32_t reached = target ? flow->cells[target] & step->lanes : 0;
    flow->cells[target] &= step->adds ? ALL_LANES : ~reached;
    return reached;
}

static void step_back(Flow *flow, TapeStep *step) {
    uint32_t *cells = flow->cells, reached = take_target(flow, step);
    if (!reached || !follows(flow, step->following))
        return;
    step->flags |= flow->tracing.flag;
    cells[CELL_CONTROL] |= reached;
    if (step->kind == STEP_ASSIGN) {
        for (size_t i = 0; i < COUNT_OF(step->from); i++)
            cells[step->from[i]] |= reached;
    } else if (step->kind == STEP_SHUFFLE) {
        FOR_EACH_LANE (lane, reached)
            cells[CELL_SENT] |= 1u << step_pattern(flow->record, step)[lane];
    } else if (step->kind == STEP_TEAM) {
        cells[CELL_SENT] |= step->lanes;
    } else if (step->kind == STEP_GATHER) {
        const int32_t *masks = step_pattern(flow->record, step);
        uint32_t sources = 0;
        for (int i = 0; i < WARP_SIZE; i++)
            sources |= reached & lane_bit[i] ? (uint32_t)masks[i] : 0;
        cells[step->access.address] |= sources;
    } else {
        if (step->kind == STEP_LOAD)
            mark_lanes(flow, step, reached, all_reached);
        else
            cells[step->to] |= reached;
        cells[step->access.address] |= follows(flow, FOLLOW_DATA) ? reached : 0;
    }
}

void record_trace_back(Record *record, uint8_t *marks, Tracing tracing) {
    Flow flow = flow_new(record, marks, tracing);
    for (size_t i = record->steps.count; i-- > 0;) {
        TapeStep *step = &record->steps.items[i];
        if (step->kind == STEP_TRANSFER) {
            transfer_back(&flow, &record->transfers.items[step->to]);
            continue;
        }
        if (!flow.cells)
            take_seat(&flow, step);
        if (step->kind == STEP_WARP)
            flow.cells = NULL;
        else if (step->kind == STEP_START)
            memset(flow.cells, 0, flow.cell_count * sizeof *flow.cells);
        else
            step_back(&flow, step);
    }
    flow_free(&flow);
}

// ---- Forwards ----

static void transfer_forward(Flow *flow, const PlaceTransfer *transfer) {
    uint8_t *places = flow->places + transfer->place, *marks = flow->marks + transfer->other;
    if (transfer->kind == TRANSFER_COPY)
        memmove(places, flow->places + transfer->other, transfer->size);
    for (size_t i = 0; transfer->kind != TRANSFER_COPY && i < transfer->size; i++) {
        if (transfer->kind == TRANSFER_OUT)
            marks[i] |= places[i];
        else if (transfer->kind == TRANSFER_IN && marks[i] & MARK_REACHED)
            places[i] = MARK_REACHED;
        else if (places[i]) // or else a vast buffer's pages would all be touched
            places[i] = 0;
    }
}

static uint32_t reached_sources(const Flow *flow, const TapeStep *step) {
    const uint32_t *cells = flow->cells;
    uint32_t reached = 0;
    if (step->kind == STEP_ASSIGN)
        return cells[step->from[0]] | cells[step->from[1]] | cells[step->from[2]];
    if (step->kind == STEP_TEAM)
        return cells[CELL_SENT] & step->lanes ? ALL_LANES : 0;
    if (step->kind == STEP_GATHER) {
        const int32_t *masks = step_pattern(flow->record, step);
        for (int i = 0; i < WARP_SIZE; i++)
            reached |= cells[step->access.address] & (uint32_t)masks[i] ? lane_bit[i] : 0;
        return reached;
    }
    if (step->kind != STEP_SHUFFLE)
        return (step->kind == STEP_LOAD ? reached_lanes(flow, step) : cells[step->to]) |
               (follows(flow, FOLLOW_DATA) ? cells[step->access.address] : 0);
    FOR_EACH_LANE (lane, step->lanes)
        reached |= (cells[CELL_SENT] >> step_pattern(flow->record, step)[lane] & 1) << lane;
    return reached;
}

// A ?: between two constants makes a number of its condition. Only the details tell.
static Following following_of(const Record *record, const TapeStep *step) {
    if (step->following != FOLLOW_CONTROL || step->to == CELL_CONTROL ||
        !record->options.keeps_details)
        return step->following;
    const uint8_t *filled = record->details.steps.items[step - record->steps.items].filled;
    return filled[0] == FILLED_CONSTANT && filled[1] == FILLED_CONSTANT ? FOLLOW_DATA
                                                                        : FOLLOW_CONTROL;
}

static uint32_t lanes_reached(const Flow *flow, const TapeStep *step) {
    Following following = following_of(flow->record, step);
    bool is_followed = following != FOLLOW_CONTROL && follows(flow, following);
    return is_followed ? reached_sources(flow, step) & step->lanes : 0;
}

static void step_forward(Flow *flow, TapeStep *step, uint32_t reached) {
    step->flags |= reached ? flow->tracing.flag : 0;
    if (step->kind == STEP_STORE) {
        mark_lanes(flow, step, step->adds ? 0 : step->lanes & ~reached, 0);
        mark_lanes(flow, step, reached, all_reached | (uint64_t)step->bytes << MARK_WIDTH_SHIFT);
        return;
    }
    LaneCell target = step_target(step);
    if (target)
        flow->cells[target] = (flow->cells[target] & ~(step->adds ? 0 : step->lanes)) | reached;
}

void flow_forward(Record *record, uint8_t *marks, Tracing tracing, FlowVisitor *visit,
                  void *context) {
    Flow flow = flow_new(record, marks, tracing);
    const TapedWarp *warp = record->warps.items;
    flow.cells = flow.seats;
    LIST_FOR_EACH (step, &record->steps) {
        if (step->kind == STEP_WARP) {
            warp = &record->warps.items[step->to];
            take_seat(&flow, step);
        } else if (step->kind == STEP_START) {
            memset(flow.cells, 0, flow.cell_count * sizeof *flow.cells);
        } else {
            uint32_t reached = step->kind == STEP_TRANSFER ? 0 : lanes_reached(&flow, step);
            if (visit)
                visit(context, &(FlowView){step, warp, flow.cells, reached});
            if (step->kind == STEP_TRANSFER)
                transfer_forward(&flow, &record->transfers.items[step->to]);
            else
                step_forward(&flow, step, reached);
        }
    }
    flow_free(&flow);
}

void record_trace_forward(Record *record, uint8_t *marks, Tracing tracing) {
    flow_forward(record, marks, tracing, NULL, NULL);
}

void record_clear_flags(Record *record, uint8_t flags) {
    LIST_FOR_EACH (step, &record->steps)
        step->flags &= ~flags;
}
