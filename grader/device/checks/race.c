#include "device/checks/race.h"

#include "device/execute/vectors.h"
#include "device/memory/pages.h"

enum { LOCKED_BYTES_SHIFT = 14 };

// One access on its way through the stamps.
typedef struct {
    Warp *warp;
    const Op *op;
    const Access *access;
    const uint8_t *values;
    const AccessLog *log;
    Stamp oldest; // lower stamps are stale
    Stamp stamp;  // lane 0's
    uint32_t new_stamps;
} Check;

ALWAYS_INLINE const LogEntry *record_of(const Check *check, Stamp stamp) {
    return &check->log->records[(stamp - check->oldest) >> STAMP_RECORD_SHIFT];
}

// ---- Room for records and stamps ----

static bool add_record(Warp *warp, const Op *op, AccessLog *log, bool is_shared, uint32_t *number) {
    __typeof__(warp->worker->sites->last_record + 0) last =
        &warp->worker->sites[op->site].last_record[is_shared];
    if (last->tick != warp->order.tick || last->number - log->first >= log->limit) {
        LogCursor *cursor = is_shared ? &warp->block->cursor : &warp->worker->cursor;
        if (cursor->next == cursor->end && !log_refill(log, cursor)) {
            if (!is_shared && parallel_forbids(warp))
                return false;
            log_forget(log); // memory is bounded, at the price of races across this moment
            log_refill(log, cursor);
        }
        last->tick = warp->order.tick;
        last->number = cursor->next++;
        log->records[last->number - log->first] = (LogEntry){warp->order.tick, warp->id, op->site};
    }
    *number = last->number;
    return true;
}

__attribute__((noinline)) static void make_stamps(Region *region, uint32_t shift,
                                                  const AccessLog *log) {
    uint64_t cells = (region->size >> shift) + 1;
    Stamp *stamps = pages_alloc(cells * STAMP_PLANES * sizeof(Stamp));
    bool keeps = region->stamps && region->generation == log->generation;
    for (int plane = 0; keeps && plane < (region->has_others ? STAMP_PLANES : 1); plane++) {
        for (uint64_t cell = 0; cell < cells; cell++) {
            Stamp old =
                region->stamps[plane * region->cells + (cell >> (region->cell_shift - shift))];
            if (old >> STAMP_RECORD_SHIFT >= log->first)
                stamps[plane * cells + cell] = old;
        }
    }
    bool has_others = keeps && region->has_others;
    region_drop_stamps(region);
    region->has_others = has_others;
    region->stamps = stamps;
    region->cells = cells;
    region->cell_shift = shift;
    __atomic_store_n(&region->generation, log->generation, __ATOMIC_RELEASE);
}

static bool has_stamps(const Region *region, const AccessLog *log) {
    return __atomic_load_n(&region->generation, __ATOMIC_ACQUIRE) == log->generation;
}

static bool prepare_stamps(Warp *warp, Region *region, uint32_t bytes, const AccessLog *log) {
    if (has_stamps(region, log) && bytes >> region->cell_shift)
        return true;
    uint32_t shift = __builtin_ctzll(bytes | (region->buffer ? region->buffer->public.address : 0));
    pthread_mutex_lock(&warp->launch->setup_lock);
    bool is_too_coarse = has_stamps(region, log) && shift < region->cell_shift;
    bool is_ready = !(is_too_coarse && region->buffer && parallel_forbids(warp));
    if (is_ready && (is_too_coarse || !has_stamps(region, log)))
        make_stamps(region, shift, log);
    pthread_mutex_unlock(&warp->launch->setup_lock);
    return is_ready;
}

// ---- A lane at a time ----

ALWAYS_INLINE bool may_conflict(const Check *check, Stamp other) {
    StampKind kind = stamp_kind(check->stamp);
    return other >= check->oldest &&
           (kind != stamp_kind(other) || kind == STAMP_WRITE ||
            (kind == STAMP_ATOMIC && check->warp->launch->program->has_block_atomics));
}

ALWAYS_INLINE bool is_same_thread(const Check *check, uint32_t lane, Stamp other) {
    return stamp_lane(other) == lane && record_of(check, other)->warp == check->warp->id;
}

// Nothing orders blocks in a parallel launch, so another block's access is the best witness.
static bool must_keep(const Check *check, Stamp stamp) {
    return check->warp->launch->is_parallel && stamp >= check->oldest &&
           record_of(check, stamp)->warp / MAX_WARPS != check->warp->block->rank;
}

ALWAYS_INLINE void remember(Check *check, uint32_t lane, Stamp *first, uint64_t plane) {
    Stamp stamp = check->stamp + lane, *second = first + plane, *third = second + plane;
    Region *region = check->access->region;
    if (*first < check->oldest ||
        (stamp_kind(*first) == stamp_kind(stamp) && is_same_thread(check, lane, *first))) {
        *first = stamp;
        return;
    }
    if (!region->has_others)
        region->has_others = true;
    check->new_stamps += *second < check->oldest;
    bool replaces = *second < check->oldest || (stamp_kind(*second) == stamp_kind(stamp) &&
                                                is_same_thread(check, lane, *second));
    if (!replaces && !must_keep(check, *third)) {
        check->new_stamps += *third < check->oldest;
        *third = *second;
    }
    *second = stamp;
}

// Returns whether there is a race.
__attribute__((noinline)) static bool judge(const Check *check, uint32_t lane, Stamp other,
                                            Ordering order, bool agrees) {
    StampKind kind = stamp_kind(check->stamp);
    Race race = {.access = check->access,
                 .lane = lane,
                 .kind = kind,
                 .other = record_of(check, other),
                 .other_stamp = other,
                 .order = order,
                 .is_same_value =
                     agrees || (kind == STAMP_READ && stamp_kind(other) == STAMP_AGREED)};
    RaceKind verdict = race_judge(check->warp, check->op, &race);
    if (verdict)
        race_report(check->warp, check->op, &race, verdict);
    return verdict;
}

static void check_cell(Check *check, uint32_t lane, Stamp *first, bool is_repeat) {
    const Region *region = check->access->region;
    StampKind kind = stamp_kind(check->stamp), last = stamp_kind(*first);
    bool was_written = *first >= check->oldest && (last == STAMP_WRITE || last == STAMP_AGREED);
    bool agrees = is_repeat && was_written, has_company = false;
    int planes = region->has_others ? STAMP_PLANES : 1;
    check->new_stamps += *first < check->oldest;
    for (int plane = 0; plane < planes; plane++) {
        Stamp other = first[plane * region->cells];
        if (!may_conflict(check, other))
            continue;
        Ordering order =
            order_between(check->warp, lane, record_of(check, other), stamp_lane(other));
        if (order != ORDER_CERTAIN)
            has_company |= judge(check, lane, other, order, agrees);
    }
    if (kind != STAMP_WRITE) {
        remember(check, lane, first, region->cells);
        return;
    }
    *first = (check->stamp + lane) | (agrees && has_company ? STAMP_AGREED << STAMP_KIND_SHIFT : 0);
    for (int plane = 1; plane < planes; plane++)
        if (first[plane * region->cells])
            first[plane * region->cells] = 0;
}

__attribute__((noinline)) static void check_lanes(Check *check, uint32_t lanes) {
    const Region *region = check->access->region;
    const Shape *shape = check->access->shape;
    FOR_EACH_LANE (lane, lanes) {
        int64_t offset = check->access->base + shape->offsets[lane];
        bool is_repeat = false;
        if (check->values) {
            // Stored now, so that the next lane is compared with this one.
            const uint8_t *value = check->values + lane * shape->bytes;
            is_repeat = memcmp(region->bytes + offset, value, shape->bytes) == 0;
            memcpy(region->bytes + offset, value, shape->bytes);
        }
        Stamp *cell = region->stamps + (offset >> region->cell_shift);
        for (uint32_t i = 0; i < shape->bytes >> region->cell_shift; i++)
            check_cell(check, lane, cell + i, is_repeat);
    }
}

// A compare-and-swap writes the cells that it changes, and only reads the others.
static void check_swaps(Check *check, const uint64_t changes[WARP_SIZE]) {
    const Region *region = check->access->region;
    const Shape *shape = check->access->shape;
    uint32_t cell_bits = 8 << region->cell_shift;
    Stamp reading = check->stamp & ~(STAMP_ATOMIC << STAMP_KIND_SHIFT), writing = check->stamp;
    FOR_EACH_LANE (lane, shape->lanes) {
        Stamp *cell =
            region->stamps + ((check->access->base + shape->offsets[lane]) >> region->cell_shift);
        for (uint32_t bit = 0; bit < 8 * shape->bytes; bit += cell_bits) {
            check->stamp = changes[lane] >> bit << (64 - cell_bits) ? writing : reading;
            check_cell(check, lane, cell++, false);
        }
    }
}

// ---- A warp at a time ----

static const uint32_t lane_number[WARP_SIZE] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

ALWAYS_INLINE uint32_t live_lanes(const Check *check, Stamp *cell, Stamp stamps[WARP_SIZE]) {
    const Shape *shape = check->access->shape;
    shape_transfer(shape, (uint8_t *)cell, (uint8_t *)stamps, sizeof(Stamp), shape->bytes, false);
    return LANES_WHERE(stamps[i] >= check->oldest) & shape->lanes;
}

// The common cases: nobody has touched the cells, or each lane is back at its own. False otherwise.
ALWAYS_INLINE bool check_warp(Check *check) {
    const Region *region = check->access->region;
    const Shape *shape = check->access->shape;
    if (shape->distinct_count != shape->lane_count || shape->bytes != 1u << region->cell_shift)
        return false;
    Stamp *cell = region->stamps + (check->access->base >> region->cell_shift);
    _Alignas(64) Stamp stamps[WARP_SIZE] = {0};
    uint32_t live = live_lanes(check, cell, stamps);
    if (live) {
        Stamp last = stamps[first_lane(live)] & -WARP_SIZE;
        uint32_t strangers = LANES_WHERE(stamps[i] != last + lane_number[i]);
        const LogEntry *record = record_of(check, last);
        if (strangers & live || record->warp != check->warp->id ||
            (region->has_others && live_lanes(check, cell + region->cells, stamps)))
            return false;
        StampKind kind = stamp_kind(check->stamp);
        // Reading what it has just written tells nothing new of a thread.
        if (kind != STAMP_WRITE && kind != stamp_kind(last))
            return stamp_kind(last) == STAMP_WRITE && live == shape->lanes &&
                   record->tick == check->warp->order.tick &&
                   check->warp->launch->program->sites.items[record->site].strength ==
                       STRENGTH_WEAK;
    }
    check->new_stamps += count_lanes(shape->lanes & ~live);
    for (int i = 0; i < WARP_SIZE; i++)
        stamps[i] = check->stamp + lane_number[i];
    shape_transfer(shape, (uint8_t *)cell, (uint8_t *)stamps, sizeof(Stamp), shape->bytes, true);
    return true;
}

static void check_all(Check *check) {
    if (!check_warp(check))
        check_lanes(check, check->access->shape->lanes);
}

// A fresh page that is read before it is written faults twice, interrupts the other cores, and on
// many kernels is no longer a huge one.
ALWAYS_INLINE void fault_in_for_writing(const Check *check) {
    enum { HUGE_PAGE_SHIFT = 21 };
    const Region *region = check->access->region;
    Stamp *cell = region->stamps + (check->access->base >> region->cell_shift), stale = 0;
    uintptr_t *last = &check->warp->worker->sites[check->op->site].stamp_page;
    if (*last != (uintptr_t)cell >> HUGE_PAGE_SHIFT)
        __atomic_compare_exchange_n(cell, &stale, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    *last = (uintptr_t)cell >> HUGE_PAGE_SHIFT;
}

// Two workers at one cell at the same instant would each miss the other, so they lock.
static void check_in_parallel(Check *check) {
    const Access *access = check->access;
    Worker *worker = check->warp->worker;
    uint64_t base = access->region->buffer->public.address + access->base;
    uint64_t first = (base + access->shape->start) >> LOCKED_BYTES_SHIFT;
    if (first == (base + access->shape->end - 1) >> LOCKED_BYTES_SHIFT) {
        parallel_lock(worker, first);
        check_all(check);
        parallel_unlock(worker);
        return;
    }
    for (uint32_t left = access->shape->lanes; left;) {
        uint64_t key = (base + access->shape->offsets[first_lane(left)]) >> LOCKED_BYTES_SHIFT;
        uint32_t lanes = 0;
        for (;
             left && (base + access->shape->offsets[first_lane(left)]) >> LOCKED_BYTES_SHIFT == key;
             left &= left - 1)
            lanes |= left & -left;
        parallel_lock(worker, key);
        check_lanes(check, lanes);
        parallel_unlock(worker);
    }
}

void race_check(Warp *warp, const Op *op, const Access *access, SimAccessKind kind,
                const uint8_t *values) {
    static const StampKind kinds[] = {
        [SIM_READ] = STAMP_READ, [SIM_WRITE] = STAMP_WRITE, [SIM_ATOMIC] = STAMP_ATOMIC};
    bool is_shared = access->region->kind == REGION_SHARED;
    AccessLog *log = is_shared ? &warp->block->log : &warp->launch->device->log;
    uint32_t number, cell_bytes = access->shape->bytes;
    bool swaps = kind == SIM_ATOMIC && site_of(warp, op)->update == UPDATE_COMPARE_AND_SWAP;
    if (swaps && warp->launch->program->narrowest_access < cell_bytes)
        cell_bytes = warp->launch->program->narrowest_access;
    if (!add_record(warp, op, log, is_shared, &number) ||
        !prepare_stamps(warp, access->region, cell_bytes, log))
        return;
    Check check = {.warp = warp,
                   .op = op,
                   .access = access,
                   .values = kind == SIM_WRITE ? values : NULL,
                   .log = log,
                   .oldest = log->first << STAMP_RECORD_SHIFT,
                   .stamp = number << STAMP_RECORD_SHIFT | kinds[kind] << STAMP_KIND_SHIFT};
    if (!is_shared)
        fault_in_for_writing(&check);
    if (swaps)
        check_swaps(&check, (const uint64_t *)values);
    else if (warp->launch->is_parallel && !is_shared)
        check_in_parallel(&check);
    else
        check_all(&check);
    warp->worker->new_stamps += is_shared ? 0 : check.new_stamps;
}
