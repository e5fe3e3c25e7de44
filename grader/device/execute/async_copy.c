#include "device/execute/async_copy.h"

#include "device/execute/handlers.h"
#include "device/memory/access.h"

// Past this many in one warp, all count as done.
enum { MAX_PENDING_COPIES = 1024 };

static WarpCopies *copies_of(const Warp *warp) {
    return warp->block->async_copies ? &warp->block->async_copies->warps[warp->index] : NULL;
}

// NULL unless the bytes are aligned and inside one.
static Region *region_holding(const Warp *warp, uint64_t address, uint32_t bytes, int64_t *offset) {
    Region *region = access_locate(warp, address, offset);
    bool holds = region && *offset >= 0 && *offset + bytes <= (int64_t)region->size &&
                 !(address & (bytes - 1));
    return holds ? region : NULL;
}

static uint8_t *plane_of(const Warp *warp, Region *region) {
    uint8_t **plane = &warp->block->async_copies->in_flight[region - warp->block->shared];
    if (!*plane)
        *plane = xcalloc(bits_plane_bytes(region->size), 1);
    region->is_watched = true;
    return *plane;
}

static bool are_consecutive(const AsyncCopy *copy, uint32_t lanes) {
    uint64_t gaps = 0, bytes = copy->op->element_bytes;
    for (int i = 1; i < WARP_SIZE; i++)
        gaps |= copy->targets[i] - copy->targets[i - 1] - bytes;
    return lanes == ALL_LANES && !gaps;
}

// Returns the lanes that have a valid target.
static uint32_t mark_in_flight(const Warp *warp, const AsyncCopy *copy, uint32_t lanes,
                               bool value) {
    int64_t bytes = copy->op->element_bytes, offset;
    Region *region = are_consecutive(copy, lanes)
                         ? region_holding(warp, copy->targets[0], bytes, &offset)
                         : NULL;
    if (region && offset + WARP_SIZE * bytes <= (int64_t)region->size) {
        bits_fill(plane_of(warp, region), offset, offset + WARP_SIZE * bytes, value);
        return lanes;
    }
    FOR_EACH_LANE (lane, lanes) {
        region = region_holding(warp, copy->targets[lane], bytes, &offset);
        if (region)
            bits_fill(plane_of(warp, region), offset, offset + bytes, value);
        else
            lanes &= ~(1u << lane);
    }
    return lanes;
}

// ---- The end of a flight ----

// Shows the race detector an access that has been carried out and counted already.
static void show_again(Warp *warp, const Op *op, uint32_t lanes, const uint64_t *addresses,
                       SimAccessKind kind) {
    uint32_t bytes = op->element_bytes;
    Shape shape;
    Access access = {.shape = &shape};
    if (!lanes || !access_gather(warp, lanes, addresses, bytes, &access)) {
        FOR_EACH_LANE (lane, lanes & (lanes - 1) ? lanes : 0)
            show_again(warp, op, 1u << lane, addresses, kind);
        return;
    }
    if (!race_is_possible(warp, access.region))
        return;
    LaneValues values;
    shape_transfer(&shape, access.region->bytes + access.base, values.bytes, bytes, bytes, false);
    race_check(warp, op, &access, kind, kind == SIM_WRITE ? values.bytes : NULL);
}

static void check_source(Warp *warp, const AsyncCopy *copy, uint32_t lanes) {
    uint32_t bytes = copy->op->element_bytes;
    FOR_EACH_LANE (lane, lanes) {
        int64_t from, to;
        const Region *source = region_holding(warp, copy->sources[lane], bytes, &from);
        if (!source || !source->is_writable)
            return;
        const Region *target = access_locate(warp, copy->targets[lane], &to);
        if (memcmp(source->bytes + from, target->bytes + to, bytes) != 0) {
            in_flight_report_source(warp, copy, lane, source, from);
            return;
        }
    }
    show_again(warp, copy->op, lanes, copy->sources, SIM_READ);
}

// For the lanes of the running warp that wait for the copy, or tie it to an mbarrier.
static void conclude(Warp *warp, const AsyncCopy *copy, uint32_t lanes) {
    lanes &= ~copy->tied;
    if (!lanes || warp->block->async_copies->has_finding)
        return;
    check_source(warp, copy, lanes & copy->sourced);
    show_again(warp, copy->op, lanes, copy->targets, SIM_WRITE);
}

static void land(const Warp *warp, AsyncCopy *copy, uint32_t lanes) {
    copy->lanes &= ~mark_in_flight(warp, copy, copy->lanes & lanes, false);
}

// Looking through the copies in flight counts against the budget.
static void charge_search(const Warp *warp, const WarpCopies *copies) {
    worker_charge(warp->worker, (copies->pending.count + copies->arrivals.count) / 4);
}

static void drop_landed(WarpCopies *copies) {
    size_t kept = 0;
    LIST_FOR_EACH (copy, &copies->pending)
        if (copy->lanes && copy != &copies->pending.items[kept++])
            copies->pending.items[kept - 1] = *copy;
    copies->pending.count = kept;
    copies->arrivals.count = kept ? copies->arrivals.count : 0;
}

static void make_room(const Warp *warp, WarpCopies *copies) {
    if (copies->pending.count + copies->arrivals.count < MAX_PENDING_COPIES)
        return;
    LIST_FOR_EACH (copy, &copies->pending)
        land(warp, copy, ALL_LANES);
    drop_landed(copies);
}

// ---- Starting ----

// Reads `size` bytes for one lane, where that is less than the copy's width.
static void read_partly(Warp *warp, const Op *op, uint32_t lane, uint64_t address, uint64_t size,
                        LaneValues *values) {
    for (uint64_t i = 0; i < size; i++) {
        uint64_t addresses[WARP_SIZE] = {0};
        LaneValues byte;
        addresses[lane] = address + i;
        memory_read(warp, op, 1u << lane, addresses, 1, &byte);
        values->bytes[lane * op->element_bytes + i] = byte.bytes[lane];
    }
}

static void read_source(Warp *warp, const Op *op, AsyncCopy *copy, LaneValues *values) {
    uint64_t sizes[WARP_SIZE];
    slot_read(warp, op->in[1], copy->sources);
    slot_read(warp, op->in[3], sizes);
    FOR_EACH_LANE (lane, copy->lanes) {
        copy->sources[lane] += lane_read(warp, op->in[2], lane);
        if (slot_kind(warp, op->in[3]) == SLOT_PREDICATE) // "ignore the source"
            sizes[lane] = sizes[lane] ? 0 : op->element_bytes;
        copy->sourced |= (uint32_t)(sizes[lane] >= op->element_bytes) << lane;
    }
    memory_read(warp, op, copy->sourced, copy->sources, op->element_bytes, values);
    FOR_EACH_LANE (lane, copy->lanes & ~copy->sourced)
        read_partly(warp, op, lane, copy->sources[lane], sizes[lane], values);
}

static WarpCopies *prepare_copies(const Warp *warp) {
    const Launch *launch = warp->launch;
    if (!warp->block->async_copies) {
        AsyncCopies *copies = warp->block->async_copies = xcalloc(1, sizeof *copies);
        copies->warps = xcalloc(launch->warps_per_block, sizeof *copies->warps);
        copies->in_flight = xcalloc(launch->program->shared_arrays.count, sizeof(uint8_t *));
    }
    make_room(warp, copies_of(warp));
    return copies_of(warp);
}

void run_async_copy(Warp *warp, const Op *op, uint32_t lanes) {
    WarpCopies *copies = prepare_copies(warp);
    AsyncCopy copy = {.op = op,
                      .number = copies->issued++,
                      .barrier_tick = warp->block->order.barrier_tick,
                      .lanes = lanes};
    LaneValues values;
    warp->copy_in_hand = copy.number % MAX_PENDING_COPIES;
    access_addresses(warp, op, lanes, copy.targets);
    read_source(warp, op, &copy, &values);
    memory_write(warp, op, lanes, copy.targets, op->element_bytes, &values);
    if (!warp->launch->checks)
        return;
    memcpy(copy.groups, copies->open_group, sizeof copy.groups);
    copy.lanes = mark_in_flight(warp, &copy, lanes, true);
    LIST_PUSH(&copies->pending, copy);
}

// ---- Waiting by groups ----

void run_async_commit(Warp *warp, const Op *op, uint32_t lanes) {
    (void)op;
    WarpCopies *copies = prepare_copies(warp);
    FOR_EACH_LANE (lane, lanes)
        copies->open_group[lane]++;
}

void run_async_wait(Warp *warp, const Op *op, uint32_t lanes) {
    WarpCopies *copies = copies_of(warp);
    if (!copies)
        return;
    charge_search(warp, copies);
    FOR_EACH_LANE (lane, lanes) {
        uint32_t *awaited = &copies->awaited_groups[lane];
        copies->open_group[lane] += op->target == ASYNC_WAIT_ALL;
        uint32_t left = op->target == ASYNC_WAIT_ALL ? 0 : op->target;
        if (copies->open_group[lane] - *awaited > left)
            *awaited = copies->open_group[lane] - left;
    }
    LIST_FOR_EACH (copy, &copies->pending) {
        uint32_t due = LANES_WHERE(copy->groups[i] < copies->awaited_groups[i]) & copy->lanes;
        uint32_t open = LANES_WHERE(copy->groups[i] == copies->open_group[i]);
        conclude(warp, copy, due);
        land(warp, copy, due);
        copy->uncommitted = (copy->uncommitted & ~lanes) | (open & lanes);
        copy->waited |= lanes;
        copy->last_wait = copy->lanes & lanes ? op : copy->last_wait;
    }
    drop_landed(copies);
}

// ---- Waiting at an mbarrier ----

static bool phase_at(const Warp *warp, uint64_t address) {
    int64_t offset;
    const Region *region = region_holding(warp, address, sizeof(uint64_t), &offset);
    return region && region->bytes[offset + sizeof(uint64_t) - 1] >> 7;
}

void run_async_tie(Warp *warp, const Op *op, uint32_t lanes) {
    WarpCopies *copies = prepare_copies(warp);
    charge_search(warp, copies);
    AsyncArrival arrival = {.before = copies->issued};
    LIST_FOR_EACH (copy, &copies->pending) {
        conclude(warp, copy, copy->lanes & lanes);
        copy->tied |= lanes;
        arrival.lanes |= copy->lanes & lanes;
    }
    access_addresses(warp, op, lanes, arrival.barriers);
    FOR_EACH_LANE (lane, arrival.lanes)
        arrival.phases |= (uint32_t)phase_at(warp, arrival.barriers[lane]) << lane;
    if (arrival.lanes)
        LIST_PUSH(&copies->arrivals, arrival);
}

static void end_phase(const Warp *warp, WarpCopies *copies, uint64_t barrier) {
    if (!copies->arrivals.count)
        return;
    charge_search(warp, copies);
    uint32_t phase = phase_at(warp, barrier) ? ALL_LANES : 0;
    size_t kept = 0;
    LIST_FOR_EACH (arrival, &copies->arrivals) {
        uint32_t due = arrival->lanes & (arrival->phases ^ phase);
        due &= due ? LANES_WHERE(arrival->barriers[i] == barrier) : 0;
        for (size_t k = 0; due && k < copies->pending.count; k++)
            if (copies->pending.items[k].number < arrival->before)
                land(warp, &copies->pending.items[k], due);
        arrival->lanes &= ~due;
        if (arrival->lanes)
            copies->arrivals.items[kept++] = *arrival;
    }
    bool has_changed = kept < copies->arrivals.count;
    copies->arrivals.count = kept;
    if (has_changed)
        drop_landed(copies);
}

// From here on, the race detector tells which threads have seen the phase end.
void run_async_observe(Warp *warp, const Op *op, uint32_t lanes) {
    AsyncCopies *copies = warp->block->async_copies;
    lanes &= copies ? *predicate_at(warp, op->in[1]) : 0;
    if (!lanes)
        return;
    uint64_t barriers[WARP_SIZE];
    access_addresses(warp, op, lanes, barriers);
    while (lanes) {
        uint64_t barrier = barriers[first_lane(lanes)];
        for (uint32_t index = 0; index < warp->launch->warps_per_block; index++)
            end_phase(warp, &copies->warps[index], barrier);
        lanes &= ~LANES_WHERE(barriers[i] == barrier);
    }
}

void async_copies_free(const Launch *launch, Block *block) {
    AsyncCopies *copies = block->async_copies;
    for (uint32_t i = 0; i < launch->warps_per_block; i++) {
        LIST_FREE(&copies->warps[i].pending);
        LIST_FREE(&copies->warps[i].arrivals);
    }
    for (size_t i = 0; i < launch->program->shared_arrays.count; i++) {
        block->shared[i].is_watched = false;
        free(copies->in_flight[i]);
    }
    free(copies->warps);
    free(copies->in_flight);
    free(copies);
    block->async_copies = NULL;
}
