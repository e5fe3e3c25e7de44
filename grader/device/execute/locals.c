// Loads and stores in a thread's own frames. The bodies are inlined for each size of access.
#include "device/checks/unset.h"
#include "device/execute/vectors.h"
#include "device/memory/stacks.h"

inline bool locals_locate(const Warp *warp, uint32_t lane, uint64_t address, uint32_t bytes,
                          uint32_t *offset) {
    uint32_t depth = locals_depth_of(address), within = address & ((1 << FRAME_SHIFT) - 1);
    if (!is_local_address(address) || depth > warp->stacks->depth[lane] || address & (bytes - 1))
        return false;
    const Function *function = frame_function(warp, depth, lane);
    if (within >= FRAME_PARAMETERS) {
        *offset = frame_parameters(warp, depth, lane) + within - FRAME_PARAMETERS;
        return within - FRAME_PARAMETERS + bytes <= function->parameter_bytes;
    }
    *offset = warp->stacks->rows.items[depth].base[lane] + within - FRAME_LOCALS;
    FrameSpan variable = function->locals[locals_tag_of(address)];
    return within - FRAME_LOCALS - variable.offset < variable.size &&
           within - FRAME_LOCALS + bytes <= function->local_bytes;
}

ALWAYS_INLINE uint32_t *set_lanes(const Stacks *stacks, uint32_t offset) {
    return &stacks->words[offset / 4].set[offset % 4];
}

// As in other memory, a value counts as unset only if all of it is.
ALWAYS_INLINE uint32_t find_set(const Stacks *stacks, uint32_t offset, uint32_t bytes) {
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < bytes; i++)
        lanes |= *set_lanes(stacks, (offset & -bytes) + i);
    return lanes;
}

ALWAYS_INLINE void mark(Stacks *stacks, uint32_t lanes, uint32_t offset, uint32_t bytes,
                        Unset unset) {
    for (uint32_t i = 0; i < bytes; i++) {
        uint32_t *set = set_lanes(stacks, (offset & -bytes) + i);
        *set = (*set | lanes) & ~(unset.lanes & lanes);
    }
    // An aligned access lies within one element of `used`.
    stacks->used[offset / 256] |= ((1ull << (bytes + 3) / 4) - 1) << (offset & -bytes) / 4 % 64;
    for (uint32_t i = 0; unset.lanes & lanes && i < bytes; i += 4)
        stacks->words[(offset + i) / 4].cause = unset.cause;
}

ALWAYS_INLINE void move(const Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes,
                        uint8_t *value, bool to_stack) {
    for (uint32_t i = 0; i < bytes; i += 4) {
        uint8_t *at = (uint8_t *)&stacks->words[(offset + i) / 4].values[lane] + offset % 4;
        memcpy(to_stack ? at : value + i, to_stack ? value + i : at, bytes < 4 ? bytes : 4);
    }
}

bool locals_get(const Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes, void *value) {
    move(stacks, lane, offset, bytes, value, false);
    return find_set(stacks, offset, bytes) >> lane & 1;
}

void locals_put(Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes, const void *value) {
    move(stacks, lane, offset, bytes, (uint8_t *)value, true);
    mark(stacks, 1u << lane, offset, bytes, (Unset){0});
}

uint32_t locals_blame(Warp *warp, const Op *op, uint32_t lane, uint32_t offset) {
    uint32_t cause = warp->stacks->words[offset / 4].cause;
    return cause ? cause : unset_read(warp, op, lane, &local_region, 0, 0);
}

// ---- A warp at a time ----

typedef struct {
    Warp *warp;
    const Op *op; // NULL for a store
    const uint64_t *addresses;
    uint8_t *values;
    Unset unset;
} Transfer;

// Lanes at one offset.
ALWAYS_INLINE void serve(Transfer *transfer, uint32_t lanes, uint32_t offset, uint32_t bytes,
                         bool stores) {
    Stacks *stacks = transfer->warp->stacks;
    if (lanes == ALL_LANES)
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            move(stacks, lane, offset & -bytes, bytes, transfer->values + lane * bytes, stores);
    else
        FOR_EACH_LANE (lane, lanes)
            move(stacks, lane, offset & -bytes, bytes, transfer->values + lane * bytes, stores);
    if (stores) {
        mark(stacks, lanes, offset, bytes, transfer->unset);
        return;
    }
    uint32_t unset = lanes & ~find_set(stacks, offset, bytes);
    // A struct is copied in pieces, of which one may be all padding.
    if (UNLIKELY(unset) && site_of(transfer->warp, transfer->op)->copies_struct)
        unset &= ~find_set(stacks, offset, 16);
    if (UNLIKELY(unset) && transfer->warp->launch->checks)
        transfer->unset =
            (Unset){transfer->unset.lanes | unset,
                    locals_blame(transfer->warp, transfer->op, first_lane(unset), offset)};
}

ALWAYS_INLINE bool have_one_address(const uint64_t *addresses, uint32_t lanes) {
    uint64_t first = addresses[first_lane(lanes)];
    const uint32_t *halves = (const uint32_t *)addresses;
    return !(lanes & LANES_WHERE((halves[2 * i] != (uint32_t)first) |
                                 (halves[2 * i + 1] != (uint32_t)(first >> 32))));
}

// Lanes that index one local array, which the first lane's address, at `offset`, is inside.
ALWAYS_INLINE uint32_t serve_array(Transfer *transfer, uint32_t lanes, uint32_t offset,
                                   uint32_t bytes, bool stores) {
    const Warp *warp = transfer->warp;
    uint64_t first = transfer->addresses[first_lane(lanes)];
    uint32_t depth = locals_depth_of(first), served = 0;
    FrameSpan array = frame_function(warp, depth, first_lane(lanes))->locals[locals_tag_of(first)];
    uint64_t start = (first & -(1ull << FRAME_SHIFT)) + FRAME_LOCALS + array.offset;
    if (first - start >= array.size || array.size < bytes)
        return 0;
    FOR_EACH_LANE (lane, stacks_team(warp->stacks, depth, lanes)) {
        uint64_t address = transfer->addresses[lane];
        if (address - start <= array.size - bytes && !(address & (bytes - 1))) {
            serve(transfer, 1u << lane, offset + (uint32_t)(address - first), bytes, stores);
            served |= 1u << lane;
        }
    }
    return served;
}

ALWAYS_INLINE uint32_t serve_all(Transfer *transfer, uint32_t lanes, uint32_t bytes, bool stores) {
    const Warp *warp = transfer->warp;
    uint64_t first = transfer->addresses[first_lane(lanes)];
    uint32_t offset, served = 0;
    bool is_local = locals_locate(warp, first_lane(lanes), first, bytes, &offset);
    if (is_local && have_one_address(transfer->addresses, lanes)) {
        served = stacks_team(warp->stacks, locals_depth_of(first), lanes);
        serve(transfer, served, offset, bytes, stores);
    } else if (is_local) {
        served = serve_array(transfer, lanes, offset, bytes, stores);
    }
    FOR_EACH_LANE (lane, lanes & ~served) {
        if (locals_locate(warp, lane, transfer->addresses[lane], bytes, &offset)) {
            serve(transfer, 1u << lane, offset, bytes, stores);
            served |= 1u << lane;
        }
    }
    return served;
}

ALWAYS_INLINE uint32_t serve_any(Transfer *transfer, uint32_t lanes, uint32_t bytes, bool stores) {
    if (!transfer->warp->stacks || !lanes)
        return 0;
    return bytes == 4   ? serve_all(transfer, lanes, 4, stores)
           : bytes == 8 ? serve_all(transfer, lanes, 8, stores)
           : bytes == 1 ? serve_all(transfer, lanes, 1, stores)
           : bytes == 2 ? serve_all(transfer, lanes, 2, stores)
                        : serve_all(transfer, lanes, 16, stores);
}

uint32_t locals_read(Warp *warp, const Op *op, uint32_t lanes, const uint64_t addresses[WARP_SIZE],
                     uint32_t bytes, uint8_t *values, Unset *unset) {
    Transfer transfer = {warp, op, addresses, values, {0}};
    uint32_t served = serve_any(&transfer, lanes, bytes, false);
    *unset = transfer.unset;
    return served;
}

uint32_t locals_write(Warp *warp, uint32_t lanes, const uint64_t addresses[WARP_SIZE],
                      uint32_t bytes, const uint8_t *values, Unset unset) {
    return serve_any(&(Transfer){warp, NULL, addresses, (uint8_t *)values, unset}, lanes, bytes,
                     true);
}
