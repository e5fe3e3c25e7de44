#include "device/memory/stacks.h"

#include "device/execute/vectors.h"
#include "device/memory/pages.h"

_Static_assert((uint64_t)MAX_CALL_DEPTH << FRAME_SHIFT == 1ull << LOCAL_TAG_SHIFT &&
                   (uint64_t)LOCAL_TAGS << LOCAL_TAG_SHIFT == 1ull << WINDOW_SHIFT,
               "a local address is a tag, a depth and a place in the frame");

const Region local_region = {.kind = REGION_LOCAL, .all_set = true};

// Large frames are seldom used whole, and fresh pages cost nothing until they are.
static void reserve(Stacks *stacks, uint32_t words) {
    uint32_t old = stacks->word_count;
    if (words <= old)
        return;
    words = words > 2 * old ? words : 2 * old;
    StackWord *grown = pages_alloc_sparse(words * sizeof *grown);
    uint64_t *used = xcalloc(words / 64 + 1, sizeof *used);
    for (uint32_t i = 0; i < old; i++)
        if ((used[i / 64] = stacks->used[i / 64]) >> i % 64 & 1)
            grown[i] = stacks->words[i];
    pages_free(stacks->words, old * sizeof *grown);
    free(stacks->used);
    stacks->words = grown, stacks->used = used, stacks->word_count = words;
}

static void clear_word(StackWord *word, uint32_t lanes) {
    static const uint32_t zeros[WARP_SIZE];
    lanes_blend(word->values, zeros, lanes, 4);
    for (int byte = 0; byte < 4; byte++)
        word->set[byte] &= ~lanes;
    word->cause = 0;
}

// The words from `start` up to `end`.
static void clear(Stacks *stacks, uint32_t lanes, uint32_t start, uint32_t end) {
    reserve(stacks, end);
    for (uint32_t first = start / 64 * 64; first < end; first += 64) {
        uint64_t bits = stacks->used[first / 64];
        if (!bits)
            continue;
        bits &= first < start ? UINT64_MAX << (start - first) : UINT64_MAX;
        bits &= end - first < 64 ? (1ull << (end - first)) - 1 : UINT64_MAX;
        for (; bits; bits &= bits - 1) {
            StackWord *word = &stacks->words[first + __builtin_ctzll(bits)];
            clear_word(word, lanes);
            if (lanes == ALL_LANES || !memcmp(word, &(StackWord){0}, sizeof *word))
                stacks->used[first / 64] &= ~(bits & -bits);
        }
    }
}

static void assign(uint32_t row[WARP_SIZE], uint32_t lanes, uint32_t value) {
    for (int i = 0; i < WARP_SIZE; i++)
        row[i] ^= (row[i] ^ value) & -(uint32_t)((lanes & lane_bit[i]) != 0);
}

static void set_depth(Warp *warp, uint32_t lanes, uint32_t depth) {
    uint64_t frames[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        frames[i] = LOCAL_WINDOW + ((uint64_t)depth << FRAME_SHIFT);
    lanes_blend(slot_at(warp, warp->launch->program->frame_slot), frames, lanes, 8);
    assign(warp->stacks->depth, lanes, depth);
}

static void open_frame(Warp *warp, uint32_t lanes, uint32_t depth, uint32_t function,
                       uint32_t base) {
    Stacks *stacks = warp->stacks;
    if (depth == stacks->rows.count)
        LIST_PUSH(&stacks->rows, (FrameRow){0});
    assign(stacks->rows.items[depth].function, lanes, function);
    assign(stacks->rows.items[depth].base, lanes, base);
    set_depth(warp, lanes, depth);
    const Function *opened = frame_function(warp, depth, first_lane(lanes));
    FrameRow *row = &stacks->rows.items[depth];
    uint32_t gpu_bytes[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        gpu_bytes[i] = (depth ? row[-1].gpu_bytes[i] : 0) + opened->gpu_frame_bytes;
    lanes_blend(row->gpu_bytes, gpu_bytes, lanes, 4);
    uint32_t most = (depth ? row[-1].most_gpu_bytes : 0) + opened->gpu_frame_bytes;
    row->most_gpu_bytes = most > row->most_gpu_bytes ? most : row->most_gpu_bytes;
    clear(stacks, lanes, base / 4, (base + frame_bytes(opened)) / 4);
}

void stacks_start(Warp *warp) {
    if (!warp->stacks)
        warp->stacks = xcalloc(1, sizeof *warp->stacks);
    for (int lane = 0; lane < WARP_SIZE; lane++)
        warp->stacks->saved[lane].count = 0;
    open_frame(warp, ALL_LANES, 0, 0, 0);
}

void stacks_free(Stacks *stacks) {
    if (!stacks)
        return;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        LIST_FREE(&stacks->saved[lane]);
    LIST_FREE(&stacks->rows);
    pages_free(stacks->words, stacks->word_count * sizeof(StackWord));
    free(stacks->used);
    free(stacks);
}

uint32_t stacks_team(const Stacks *stacks, uint32_t depth, uint32_t lanes) {
    const FrameRow *row = &stacks->rows.items[depth];
    uint32_t function = row->function[first_lane(lanes)], base = row->base[first_lane(lanes)];
    uint32_t team = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        team |= -(uint32_t)((row->function[i] == function) & (row->base[i] == base) &
                            (stacks->depth[i] >= depth)) &
                lane_bit[i];
    return team & lanes;
}

void stacks_push(Warp *warp, uint32_t lanes, uint32_t function, uint32_t call_site, uint32_t base) {
    uint32_t depth = warp->stacks->depth[first_lane(lanes)] + 1;
    open_frame(warp, lanes, depth, function, base);
    assign(warp->stacks->rows.items[depth].call_site, lanes, call_site);
}

void stacks_pop(Warp *warp, uint32_t lanes) {
    set_depth(warp, lanes, warp->stacks->depth[first_lane(lanes)] - 1);
}

bool locals_find_variable(const Warp *warp, uint32_t lane, uint64_t address, int64_t *offset,
                          uint32_t *size) {
    uint32_t depth = locals_depth_of(address), tag = locals_tag_of(address);
    if (!warp->stacks || !tag || depth > warp->stacks->depth[lane])
        return false;
    FrameSpan variable = frame_function(warp, depth, lane)->locals[tag];
    *offset = (int64_t)(address % (1 << FRAME_SHIFT)) - FRAME_LOCALS - variable.offset;
    *size = variable.size;
    return variable.size;
}

void stacks_forget(Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes) {
    for (uint32_t word = offset / 4; word < (offset + bytes + 3) / 4; word++)
        for (int byte = 0; byte < 4; byte++)
            stacks->words[word].set[byte] &= ~(1u << lane);
}

void stacks_copy(Stacks *stacks, uint32_t lanes, uint32_t to, uint32_t from, uint32_t bytes) {
    for (uint32_t i = 0; i < (bytes + 3) / 4; i++) {
        StackWord *target = &stacks->words[to / 4 + i];
        const StackWord *source = &stacks->words[from / 4 + i];
        stacks->used[(to / 4 + i) / 64] |= 1ull << (to / 4 + i) % 64;
        lanes_blend(target->values, source->values, lanes, 4);
        for (int byte = 0; byte < 4; byte++)
            target->set[byte] = (target->set[byte] & ~lanes) | (source->set[byte] & lanes);
        target->cause = source->cause;
    }
}
