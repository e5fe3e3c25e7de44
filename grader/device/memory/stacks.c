#include "device/memory/stacks.h"

#include "device/execute/vectors.h"

const Region local_region = {.kind = REGION_LOCAL, .all_set = true};

static void reserve(Stacks *stacks, uint32_t words) {
    if (words <= stacks->word_count)
        return;
    words = words > 2 * stacks->word_count ? words : 2 * stacks->word_count;
    stacks->words = xrealloc(stacks->words, words * sizeof(StackWord));
    memset(stacks->words + stacks->word_count, 0, (words - stacks->word_count) * sizeof(StackWord));
    stacks->word_count = words;
}

static void clear(Stacks *stacks, uint32_t lanes, uint32_t start, uint32_t end) {
    static const uint32_t zeros[WARP_SIZE];
    reserve(stacks, end / 4);
    for (uint32_t i = start / 4; i < end / 4; i++) {
        StackWord *word = &stacks->words[i];
        lanes_blend(word->values, zeros, lanes, 4);
        for (int byte = 0; byte < 4; byte++)
            word->set[byte] &= ~lanes;
        word->cause = 0;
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
    clear(stacks, lanes, base, base + frame_bytes(frame_function(warp, depth, first_lane(lanes))));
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
    free(stacks->words);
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

void stacks_copy(Stacks *stacks, uint32_t lanes, uint32_t to, uint32_t from, uint32_t bytes) {
    for (uint32_t i = 0; i < (bytes + 3) / 4; i++) {
        StackWord *target = &stacks->words[to / 4 + i];
        const StackWord *source = &stacks->words[from / 4 + i];
        lanes_blend(target->values, source->values, lanes, 4);
        for (int byte = 0; byte < 4; byte++)
            target->set[byte] = (target->set[byte] & ~lanes) | (source->set[byte] & lanes);
        target->cause = source->cause;
    }
}
