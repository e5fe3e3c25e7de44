// At each branch, lanes try the way that they did not take, until it meets their own again. They do
// its arithmetic and look at memory, which tells where its accesses would have gone. Nothing is
// stored, and the registers are put back.
#include "device/execute/handlers.h"
#include "device/memory/access.h"
#include "device/record/details.h"

enum {
    LONGEST_DETOUR = 2048, // operations
    MOST_OPERATIONS = 1 << 20,
    MOST_HITS = 1 << 12,
    MOST_SKIPS = 1 << 16,
};

// What a branch's other way has before it meets a lane's own.
typedef struct {
    bool has_access, has_loop;
    const Op *first_sought; // an access to the array of the first sought byte, or NULL
    bool is_joined[];       // by operation
} Way;

typedef struct {
    Slot slot;
    uint32_t unknown;
    uint8_t bytes[2 * SLOT_BYTES];
} SavedRegister;

typedef struct {
    Warp warp; // the real one's registers, of which none counts as unset
    Record *record;
    const Way *way;
    Skip skip;
    uint32_t *unknown; // lanes, by slot
    LIST(SavedRegister) saved;
    LIST(const Region *) changed; // by a store that was left out
    uint32_t start, lanes_at_goal;
    int operations_left;
} Detour;

// ---- Ways ----

// Marks what it can come to without another round of a loop, short of what is marked already.
static void mark_ahead(const Program *program, uint32_t start, bool *is_marked) {
    LIST(uint32_t) left = {0};
    LIST_PUSH(&left, start);
    while (left.count) {
        uint32_t at = left.items[--left.count];
        if (at >= program->ops.count || is_marked[at])
            continue;
        is_marked[at] = true;
        const Op *op = &program->ops.items[at];
        if (op->control == CONTROL_BRANCH && (op->target > at || (at == start && !op->guard)))
            LIST_PUSH(&left, op->target);
        if (op->guard || (op->control != CONTROL_BRANCH && op->control != CONTROL_EXIT &&
                          op->control != CONTROL_RETURN))
            LIST_PUSH(&left, at + 1);
    }
    LIST_FREE(&left);
}

static bool is_access(const Op *op, const OpSite *site) {
    return (site->role == ROLE_LOAD || site->role == ROLE_STORE || site->role == ROLE_ATOMIC) &&
           op->element_bytes && !site->is_matrix_part && op->run != run_async_copy &&
           op->run != run_surface_store;
}

static bool is_sought_kind(const Record *record, const Op *op, const OpSite *site) {
    return is_access(op, site) && (site->role != ROLE_LOAD) == record->options.seeks_stores;
}

// By the parameter that its address comes from, where the address itself does not tell.
static bool is_meant_for(const Warp *warp, const Op *op, const SoughtByte *sought) {
    const Record *record = warp->launch->record;
    if (sought->first_place >= record->place_count)
        return false;
    const RecordedArray *array = details_array_at(record, sought->first_place);
    return array->passed_to == record->details.launches.count - 1 &&
           details_arrays_of(op, site_of(warp, op)) & array->parameter_bits;
}

static const Way *find_way(const Warp *warp, const Op *branch, bool jumps) {
    Record *record = warp->launch->record;
    const Program *program = warp->launch->program;
    uint64_t *known = map_slot(&record->detours.joins, (uintptr_t)branch + jumps);
    if (*known)
        return (const Way *)(uintptr_t)*known; // NOLINT(performance-no-int-to-ptr)
    size_t count = program->ops.count;
    Way *way = arena_alloc(&record->details.strings, sizeof *way + count);
    mark_ahead(program, jumps ? branch->target : branch->site + 1, way->is_joined);
    bool *is_ahead = memcpy(xmalloc(count), way->is_joined, count);
    mark_ahead(program, jumps ? branch->site + 1 : branch->target, is_ahead);
    LIST_FOR_EACH (op, &program->ops) {
        if (!is_ahead[op->site] || way->is_joined[op->site])
            continue;
        if (is_sought_kind(record, op, site_of(warp, op))) {
            way->has_access = true;
            if (is_meant_for(warp, op, record->options.sought))
                way->first_sought = op;
        }
        way->has_loop |= op->control == CONTROL_BRANCH && op->target <= op->site;
    }
    free(is_ahead);
    *known = (uintptr_t)way;
    return way;
}

// ---- Registers ----

static size_t bytes_of(const Detour *detour, Slot slot) {
    return (size_t)(slot_kind(&detour->warp, slot) == SLOT_WIDE ? 2 : 1) * SLOT_BYTES;
}

// Before they are written.
static void save_outputs(Detour *detour, const Op *op, uint32_t lanes, uint32_t unknown) {
    for (const Slot *slot = op->out; slot < op->out + OP_OUTPUTS; slot++) {
        if (!*slot)
            continue;
        LIST_PUSH(&detour->saved, (SavedRegister){*slot, detour->unknown[*slot], {0}});
        memcpy(LIST_LAST(&detour->saved)->bytes, slot_at(&detour->warp, *slot),
               bytes_of(detour, *slot));
        detour->unknown[*slot] = (detour->unknown[*slot] & ~lanes) | (unknown & lanes);
    }
}

static void restore(Detour *detour, size_t count) {
    while (detour->saved.count > count) {
        const SavedRegister *saved = &detour->saved.items[--detour->saved.count];
        memcpy(slot_at(&detour->warp, saved->slot), saved->bytes, bytes_of(detour, saved->slot));
        detour->unknown[saved->slot] = saved->unknown;
    }
}

// ---- Memory ----

// Where one lane's access would go. The region is NULL unless all of it is inside one.
typedef struct {
    Region *region;
    int64_t offset;
    uint32_t bytes;
    bool is_known;
} Target;

static Target locate(const Detour *detour, const Op *op, uint32_t lane) {
    Target target = {.bytes = op->element_bytes * (op->elements ?: 1u),
                     .is_known = !(detour->unknown[op->in[0]] >> lane & 1)};
    uint64_t address = lane_read(&detour->warp, op->in[0], lane) + op->offset;
    address = op->is_shared ? SHARED_WINDOW + (uint32_t)address : address;
    Region *region = target.is_known ? access_locate(&detour->warp, address, &target.offset) : NULL;
    if (region && target.offset >= 0 && target.offset + target.bytes <= (int64_t)region->size &&
        !(region->buffer && region->buffer->public.is_freed))
        target.region = region;
    return target;
}

static bool is_in_array(const Record *record, Target target, const SoughtByte *byte) {
    return target.region && target.region->record_number == record->number &&
           target.region->record_place == byte->first_place;
}

static bool covers(const Record *record, Target target, const SoughtByte *byte) {
    return byte && is_in_array(record, target, byte) &&
           byte->offset - (uint64_t)target.offset < target.bytes;
}

static void note_skip(Detour *detour, const Op *op, uint32_t lane, Target target) {
    Record *record = detour->record;
    Detours *detours = &record->detours;
    for (size_t i = 0; i < record->options.sought_count; i++) {
        const SoughtByte *sought = &record->options.sought[i];
        if (target.region ? !is_in_array(record, target, sought)
                          : !is_meant_for(&detour->warp, op, sought))
            continue;
        bool is_hit = covers(record, target, sought);
        if (is_hit ? detours->hits++ >= MOST_HITS : detours->skips.count >= MOST_SKIPS)
            continue;
        Skip skip = detour->skip;
        skip.by.thread += lane;
        skip.line = site_of(&detour->warp, op)->place.line;
        skip.sought = i;
        skip.offset = (uint64_t)target.offset;
        skip.target = is_hit            ? SKIP_TO_SOUGHT
                      : target.region   ? SKIP_INSIDE
                      : target.is_known ? SKIP_OUTSIDE
                                        : SKIP_UNKNOWN;
        LIST_PUSH(&detours->skips, skip);
        detours->warp_with_skips = record->current_warp;
    }
}

static bool is_changed(const Detour *detour, const Region *region) {
    LIST_FOR_EACH (changed, &detour->changed)
        if (*changed == region)
            return true;
    return false;
}

static void look(Detour *detour, const Op *op, uint32_t lane, Target target) {
    for (uint32_t i = 0; i < op->elements && op->element_bytes <= sizeof(uint64_t); i++) {
        uint64_t value = 0, sign = op->is_signed ? 1ull << (8 * op->element_bytes - 1) : 0;
        int64_t offset = target.offset + (int64_t)i * op->element_bytes;
        if (!op->out[i] || region_is_unset(target.region, offset, op->element_bytes))
            continue;
        memcpy(&value, target.region->bytes + offset, op->element_bytes);
        lane_write(&detour->warp, op->out[i], lane, (value ^ sign) - sign);
        detour->unknown[op->out[i]] &= ~(1u << lane);
    }
}

static void try_access(Detour *detour, const Op *op, uint32_t lanes) {
    const OpSite *site = site_of(&detour->warp, op);
    Target targets[WARP_SIZE];
    FOR_EACH_LANE (lane, lanes)
        targets[lane] = locate(detour, op, lane);
    save_outputs(detour, op, lanes, lanes);
    FOR_EACH_LANE (lane, lanes) {
        bool is_stale = is_changed(detour, targets[lane].region);
        if (is_sought_kind(detour->record, op, site) && !(is_stale && site->role == ROLE_LOAD))
            note_skip(detour, op, lane, targets[lane]);
        if (site->role != ROLE_LOAD &&
            covers(detour->record, targets[lane], detour->record->options.goal))
            detour->lanes_at_goal |= 1u << lane;
        if (!targets[lane].region || is_stale)
            continue;
        if (site->role == ROLE_LOAD)
            look(detour, op, lane, targets[lane]);
        else
            LIST_PUSH(&detour->changed, targets[lane].region);
    }
}

// ---- The detour ----

// What comes from other threads, or from a thread's local memory, is unknown.
static void try_operation(Detour *detour, const Op *op, uint32_t lanes) {
    const OpSite *site = site_of(&detour->warp, op);
    if (is_access(op, site)) {
        try_access(detour, op, lanes);
        return;
    }
    bool is_arithmetic = (site->role >= ROLE_COPY && site->role <= ROLE_COMPARE) ||
                         op->run == run_move || op->run == run_pack || op->run == run_unpack;
    uint32_t unknown = is_arithmetic ? 0 : ALL_LANES;
    for (int i = 0; i < OP_INPUTS; i++)
        unknown |= detour->unknown[op->in[i]];
    save_outputs(detour, op, lanes, unknown);
    if (op->run && op->out[0] && lanes & ~unknown)
        op->run(&detour->warp, op, lanes & ~unknown);
}

static bool ends_detour(const Op *op) {
    return op->control == CONTROL_COLLECTIVE
               ? op->mode == COLLECTIVE_MATRIX
               : op->control != CONTROL_NONE && op->control != CONTROL_BARRIER;
}

static void go_on(Detour *detour, uint32_t at, uint32_t lanes) {
    const Program *program = detour->warp.launch->program;
    size_t saved = detour->saved.count;
    while (lanes && at < program->ops.count && !detour->way->is_joined[at] &&
           detour->operations_left-- > 0) {
        const Op *op = &program->ops.items[at++];
        lanes &= ~detour->unknown[op->guard];
        uint32_t active =
            op->guard ? lanes & (*predicate_at(&detour->warp, op->guard) ^ op->guard_flip) : lanes;
        // A loop's counter may never come to its end on this way, so each has one round.
        if (op->control == CONTROL_BRANCH && op->target < at && op->site != detour->start) {
            lanes = op->guard ? lanes : 0;
        } else if (op->control == CONTROL_BRANCH && active == lanes) {
            at = op->target;
        } else if (ends_detour(op)) {
            lanes &= ~active;
            if (op->control == CONTROL_BRANCH)
                go_on(detour, op->target, active);
        } else if (active) {
            try_operation(detour, op, active);
        }
    }
    restore(detour, saved);
}

static void take_other_way(Warp *warp, const Op *branch, uint32_t lanes, bool jumps) {
    Record *record = warp->launch->record;
    const Program *program = warp->launch->program;
    const Way *way = find_way(warp, branch, jumps);
    if (!lanes || !way->has_access || record->detours.operations > MOST_OPERATIONS)
        return;
    size_t step = record->steps.count - 1;
    uint32_t start = jumps ? branch->site + 1 : branch->target;
    const Op *first = &program->ops.items[start];
    bool jumps_back = first->control == CONTROL_BRANCH && !first->guard && first->target < start;
    Detour detour = {.warp = *warp,
                     .record = record,
                     .way = way,
                     .skip = {.by = taped_thread(&record->warps.items[warp->taped_warp], 0),
                              .step = step,
                              .time = step - record->detours.steps_of_skippers,
                              .branch = branch->site,
                              .ends_loop = start <= branch->site || jumps_back,
                              .skips_loop = way->has_loop},
                     .unknown = xcalloc(program->slot_kinds.count + 1, sizeof(uint32_t)),
                     .start = start,
                     .operations_left = LONGEST_DETOUR};
    detour.warp.unset = xcalloc(program->slot_kinds.count + 1, sizeof(Unset));
    detour.warp.has_unset = false;
    size_t skips = record->detours.skips.count;
    go_on(&detour, start, lanes);
    for (Skip *skip = record->detours.skips.items + skips;
         skip < record->detours.skips.items + record->detours.skips.count; skip++)
        skip->reaches_goal = detour.lanes_at_goal >> skip->by.thread % WARP_SIZE & 1;
    // With the numbers that the lanes have, later conditions would have stopped them as well.
    if (way->first_sought && skips == record->detours.skips.count)
        note_skip(&detour, way->first_sought, first_lane(lanes), (Target){0});
    record->detours.operations += (uint64_t)(LONGEST_DETOUR - detour.operations_left);
    free(detour.warp.unset);
    free(detour.unknown);
    LIST_FREE(&detour.saved);
    LIST_FREE(&detour.changed);
}

void detours_take(Warp *warp, const Op *branch, uint32_t group, uint32_t taken) {
    if (!warp->launch->record->is_taping)
        return;
    take_other_way(warp, branch, taken, true);
    take_other_way(warp, branch, group & ~taken, false);
}

const Skips *record_skips(const Record *record) {
    return &record->detours.skips;
}
