// Happens-before among the threads of one launch, by the PTX memory model: program order, warp and
// block barriers, and fences. signals.h carries it from thread to thread through memory.
#pragma once

#include "device/execute/machine.h"

typedef enum {
    ORDER_NONE,
    ORDER_BY_SHUFFLE, // which makes threads meet, but promises nothing of memory
    ORDER_UNACQUIRED, // released and signalled, with no fence on the receiving side
    ORDER_BY_SIGNAL,
    ORDER_CERTAIN, // in one thread, or across a barrier
} Ordering;

// How a recorded access by `other_lane` comes before what `lane` does now.
Ordering order_between(const Warp *warp, uint32_t lane, const LogEntry *record,
                       uint32_t other_lane);

void order_start_block(Worker *worker, Block *block);
void order_start_warp(Warp *warp);
// members[lane] is the lanes that each of `lanes` has met. Only __syncwarp is strict.
void order_warp_sync(Warp *warp, uint32_t lanes, const uint32_t members[WARP_SIZE], bool is_strict);
// All of the block's running warps have met.
void order_barrier(Worker *worker, Block *block, const Op *op);
// For a barrier with a count: a warp has come, or it is complete and `warps` go on.
void order_arrive(Warp *warp, uint32_t barrier);
void order_depart(Block *block, uint32_t barrier, uint32_t warps);
void order_fence(Warp *warp, uint32_t lanes, Scope scope);

void order_free_warp(Warp *warp);
void order_free_block(Block *block);
void order_free(Worker *worker);

// ---- For signals, and the rules that rest on them ----

// Parts what the warp has done from what it does next.
static inline uint64_t order_advance(Warp *warp) {
    return warp->order.tick = ++warp->worker->order.tick;
}

static inline const Knowledge *order_knowledge(const Warp *warp, uint32_t lane) {
    return warp->order.informed >> lane & 1 ? &warp->order.lanes[lane].knows
                                            : &warp->block->order.knows;
}

// NULL if the lane holds none.
static inline Tenure *order_held_lock(const Warp *warp, uint32_t lane) {
    bool holds = warp->order.informed >> lane & 1 && warp->order.lanes[lane].lock.taken;
    return holds ? &warp->order.lanes[lane].lock : NULL;
}

// The lane's own state, to be changed.
LaneOrder *order_inform(Warp *warp, uint32_t lane);
// What a release by the lane would carry: all that it did or knew before the warp's tick.
VectorClock order_past(Warp *warp, uint32_t lane);
// The same for all of the warp's lanes together, in `ordered`, and for use within the block.
Knowledge order_warp_past(Warp *warp);
bool order_covers(const Clocks *clocks, VectorClock clock, const LogEntry *record, uint32_t lane);
void knowledge_add(Clocks *clocks, Knowledge *knowledge, const Knowledge *more);
// Turns what is `ordered` into what its receiver in the block must still acquire.
void knowledge_release(Clocks *clocks, Knowledge *knowledge);
// Keeps the clocks' cost bounded, at the price of races across this moment.
void order_limit_cost(Warp *warp);
