// cp.async. A copy lands only when its thread waits for it, so a missing wait shows.
#include "device/execute/handlers.h"
#include "device/memory/access.h"

enum { MAX_PENDING_COPIES = 1024 };

typedef struct {
    const Op *op;
    uint32_t number; // among those that may be pending
    uint32_t lanes;  // that have not waited for it yet
    uint32_t groups[WARP_SIZE];
    uint64_t targets[WARP_SIZE];
    uint8_t bytes[WARP_SIZE * MAX_LANE_BYTES];
    Unset unset;
} Copy;

typedef struct AsyncCopies {
    uint32_t issued, open_group[WARP_SIZE];
    LIST(Copy) pending;
} AsyncCopies;

// Reads `size` bytes for one lane, where that is less than the copy's width.
static void read_partly(Warp *warp, const Op *op, uint32_t lane, uint64_t address, uint64_t size,
                        Copy *copy) {
    for (uint64_t i = 0; i < size; i++) {
        uint64_t addresses[WARP_SIZE] = {0};
        LaneValues values;
        addresses[lane] = address + i;
        memory_read(warp, op, 1u << lane, addresses, 1, &values);
        copy->bytes[lane * op->element_bytes + i] = values.bytes[lane];
    }
}

static void read_source(Warp *warp, const Op *op, uint32_t lanes, Copy *copy) {
    uint64_t sources[WARP_SIZE], sizes[WARP_SIZE];
    slot_read(warp, op->in[1], sources);
    slot_read(warp, op->in[3], sizes);
    uint32_t whole = 0;
    FOR_EACH_LANE (lane, lanes) {
        sources[lane] += lane_read(warp, op->in[2], lane);
        if (slot_kind(warp, op->in[3]) == SLOT_PREDICATE) // "ignore the source"
            sizes[lane] = sizes[lane] ? 0 : op->element_bytes;
        whole |= (uint32_t)(sizes[lane] >= op->element_bytes) << lane;
    }
    LaneValues values;
    memory_read(warp, op, whole, sources, op->element_bytes, &values);
    memcpy(copy->bytes, values.bytes, (size_t)WARP_SIZE * op->element_bytes);
    copy->unset = values.unset;
    FOR_EACH_LANE (lane, lanes & ~whole)
        read_partly(warp, op, lane, sources[lane], sizes[lane], copy);
}

static void land(Warp *warp, uint32_t lanes, uint32_t groups_left) {
    AsyncCopies *copies = warp->async_copies;
    size_t kept = 0;
    LIST_FOR_EACH (copy, &copies->pending) {
        uint32_t due = 0;
        FOR_EACH_LANE (lane, copy->lanes & lanes)
            if (groups_left == ASYNC_WAIT_ALL ||
                copies->open_group[lane] - copy->groups[lane] > groups_left)
                due |= 1u << lane;
        LaneValues values = {.unset = copy->unset};
        memcpy(values.bytes, copy->bytes, sizeof values.bytes);
        warp->copy_in_hand = copy->number;
        memory_write(warp, copy->op, due, copy->targets, copy->op->element_bytes, &values);
        copy->lanes &= ~due;
        if (copy->lanes)
            copies->pending.items[kept++] = *copy;
    }
    copies->pending.count = kept;
}

void run_async_copy(Warp *warp, const Op *op, uint32_t lanes) {
    if (!warp->async_copies)
        warp->async_copies = xcalloc(1, sizeof *warp->async_copies);
    if (warp->async_copies->pending.count >= MAX_PENDING_COPIES) {
        warp->block->shared_is_quiet = false;
        land(warp, ALL_LANES, ASYNC_WAIT_ALL);
    }
    warp->copy_in_hand = warp->async_copies->issued++ % MAX_PENDING_COPIES;
    Copy copy = {.op = op, .number = warp->copy_in_hand, .lanes = lanes};
    memcpy(copy.groups, warp->async_copies->open_group, sizeof copy.groups);
    access_addresses(warp, op, lanes, copy.targets);
    read_source(warp, op, lanes, &copy);
    LIST_PUSH(&warp->async_copies->pending, copy);
}

void run_async_commit(Warp *warp, const Op *op, uint32_t lanes) {
    (void)op;
    FOR_EACH_LANE (lane, warp->async_copies ? lanes : 0)
        warp->async_copies->open_group[lane]++;
}

void run_async_wait(Warp *warp, const Op *op, uint32_t lanes) {
    if (warp->async_copies)
        land(warp, lanes, op->target);
}

void async_copies_free(Warp *warp) {
    if (warp->async_copies)
        LIST_FREE(&warp->async_copies->pending);
    free(warp->async_copies);
    warp->async_copies = NULL;
}
