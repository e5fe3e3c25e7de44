#include "device/checks/order.h"

// Past this many, fences are no longer listed, and every signal is trusted.
enum { MAX_FENCES = 1 << 21 };

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static bool fence_covers(const Fence *fence, const LogEntry *record, uint32_t lane) {
    bool is_same_warp = fence->warp == record->warp % MAX_WARPS;
    return record->tick < fence->barrier_tick ||
           (is_same_warp && (fence->lanes >> lane & 1 || record->tick < fence->warp_sync_tick));
}

static bool is_fenced(const Warp *warp, const LogEntry *record, uint32_t lane, uint64_t acquired) {
    const Worker *worker = warp->worker;
    uint64_t block = record->warp / MAX_WARPS;
    const uint64_t *entry = map_find(&worker->block_fences, block);
    if (!entry)
        return false;
    const Fences *fences = &worker->fences.items[*entry - 1];
    size_t low = 0, high = fences->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (fences->items[middle].tick <= record->tick)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < fences->count && fences->items[low].tick <= acquired; low++)
        if ((!fences->items[low].is_block_scope || block == warp->block->rank) &&
            fence_covers(&fences->items[low], record, lane))
            return true;
    return false;
}

bool order_precedes(const Warp *warp, uint32_t lane, const LogEntry *record, uint32_t other_lane) {
    const WarpOrder *order = &warp->order;
    if (record->warp == warp->id &&
        (lane == other_lane || record->tick < order->full_sync_tick ||
         (order->knows && record->tick < order->knows[lane][other_lane])))
        return true;
    bool is_same_block = record->warp / MAX_WARPS == warp->block->rank;
    if (is_same_block && record->tick < warp->block->barrier_tick)
        return true;

    // Workers have clocks of their own, but then no signal passes between blocks.
    const Program *program = warp->launch->program;
    uint64_t acquired = later(order->acquired[lane], warp->block->acquired);
    if (record->tick >= acquired || (!is_same_block && !program->needs_order))
        return false;
    AccessStyle style = program->sites.items[record->site].style;
    return style == ACCESS_ATOMIC || style == ACCESS_FLAG ||
           warp->worker->fence_count > MAX_FENCES || is_fenced(warp, record, other_lane, acquired);
}

// Old ticks need no clearing: every access of the new warp is later than all of them.
void order_start_warp(Warp *warp) {
    warp->order.tick = ++warp->worker->clock;
    if (warp->launch->program->synchronizes)
        memset(warp->order.acquired, 0, sizeof warp->order.acquired);
}

static void share_signals(WarpOrder *order, uint32_t lanes) {
    uint64_t latest = 0;
    FOR_EACH_LANE (lane, lanes)
        latest = later(latest, order->acquired[lane]);
    FOR_EACH_LANE (lane, lanes)
        order->acquired[lane] = latest;
}

static void share_knowledge(WarpOrder *order, uint32_t lanes) {
    if (!order->knows)
        order->knows = xcalloc(WARP_SIZE, sizeof *order->knows);
    uint64_t joined[WARP_SIZE] = {0};
    FOR_EACH_LANE (lane, lanes)
        for (int other = 0; other < WARP_SIZE; other++)
            joined[other] = later(joined[other], order->knows[lane][other]);
    FOR_EACH_LANE (lane, lanes)
        joined[lane] = order->tick;
    FOR_EACH_LANE (lane, lanes)
        memcpy(order->knows[lane], joined, sizeof joined);
}

void order_warp_sync(Warp *warp, uint32_t lanes, const uint32_t members[WARP_SIZE]) {
    WarpOrder *order = &warp->order;
    order->any_sync_tick = order->tick = ++warp->worker->clock;
    while (lanes && warp->launch->checks) {
        uint32_t team = lanes & (members[first_lane(lanes)] | (lanes & -lanes));
        if (team == warp->alive)
            order->full_sync_tick = order->tick;
        else
            share_knowledge(order, team);
        if (warp->launch->program->synchronizes)
            share_signals(order, team);
        lanes &= ~team;
    }
}

void order_barrier(Worker *worker, Block *block) {
    block->barrier_tick = ++worker->clock;
    bool synchronizes = worker->launch->program->synchronizes;
    FOR_EACH_LANE (index, block->started & ~block->finished) {
        WarpOrder *order = &block->warps[index]->order;
        order->tick = ++worker->clock;
        for (int lane = 0; synchronizes && lane < WARP_SIZE; lane++)
            block->acquired = later(block->acquired, order->acquired[lane]);
    }
    log_forget(&block->log);
    block->cursor = (LogCursor){0};
}

void order_fence(Warp *warp, uint32_t lanes, bool is_block_scope) {
    Worker *worker = warp->worker;
    if (!warp->launch->checks || !warp->launch->program->synchronizes ||
        ++worker->fence_count > MAX_FENCES)
        return;
    uint64_t *entry = map_slot(&worker->block_fences, warp->block->rank);
    if (!*entry) {
        LIST_PUSH(&worker->fences, (Fences){0});
        *entry = worker->fences.count;
    }
    warp->order.tick = ++worker->clock;
    LIST_PUSH(&worker->fences.items[*entry - 1],
              (Fence){warp->order.tick, warp->block->barrier_tick, warp->order.any_sync_tick,
                      warp->index, lanes, is_block_scope});
}

static bool carries_signals(const Warp *warp, const Op *op) {
    AccessStyle style = site_of(warp, op)->style;
    return warp->launch->checks && warp->launch->program->synchronizes &&
           (style == ACCESS_ATOMIC || style == ACCESS_FLAG);
}

// By 8 bytes, so that a flag is the same signal at whichever width it is read.
static uint64_t signal_key(const Access *access, uint32_t lane) {
    return (uintptr_t)(access->region->bytes + access->base + access->shape->offsets[lane]) / 8;
}

void order_poll(Warp *warp, const Op *op, const Access *access) {
    warp->spins += site_of(warp, op)->role == ROLE_LOAD;
    if (!carries_signals(warp, op))
        return;
    FOR_EACH_LANE (lane, access->shape->lanes) {
        const uint64_t *tick = map_find(&warp->worker->signals, signal_key(access, lane));
        if (tick)
            warp->order.acquired[lane] = later(warp->order.acquired[lane], *tick);
    }
}

void order_signal(Warp *warp, const Op *op, const Access *access) {
    if (!carries_signals(warp, op))
        return;
    if (site_of(warp, op)->is_releasing)
        order_fence(warp, access->shape->lanes, site_of(warp, op)->is_block_scope);
    warp->order.tick = ++warp->worker->clock;
    FOR_EACH_LANE (lane, access->shape->lanes)
        *map_slot(&warp->worker->signals, signal_key(access, lane)) = warp->order.tick;
}

void order_free(Worker *worker) {
    LIST_FOR_EACH (fences, &worker->fences)
        LIST_FREE(fences);
    LIST_FREE(&worker->fences);
    map_free(&worker->block_fences);
    map_free(&worker->signals);
}
