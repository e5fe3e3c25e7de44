#include "host/predict/pattern.h"

enum { BANKS = 32, WORD_SHIFT = 2, SECTOR_SHIFT = 5, LINE_SHIFT = 7 };

static uint8_t most(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}

// They are mostly in order already.
static uint8_t sort_addresses(const SampledShape *shape, uint32_t lanes, uint32_t alignment,
                              int64_t *sorted) {
    uint8_t count = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        if (!((shape->lanes & lanes) >> lane & 1))
            continue;
        int64_t address = (int64_t)((uint64_t)shape->offsets[lane] + alignment);
        int at = count++;
        for (; at > 0 && sorted[at - 1] > address; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = address;
    }
    return count;
}

static bool is_paired(const SampledShape *shape, int distance) {
    for (int lane = 0; lane < WARP_SIZE; lane++)
        if (shape->lanes >> lane & shape->lanes >> (lane ^ distance) & 1 &&
            shape->offsets[lane] != shape->offsets[lane ^ distance])
            return false;
    return true;
}

// A wide access takes neighbouring banks, so its first word stands for all of it.
static uint8_t deepest_bank(const int64_t *sorted, int count) {
    uint8_t words[BANKS] = {0}, deepest = 0;
    for (int i = 0; i < count; i++)
        if (!i || (sorted[i] ^ sorted[i - 1]) >> WORD_SHIFT)
            deepest = most(deepest, ++words[(uint64_t)(sorted[i] >> WORD_SHIFT) % BANKS]);
    return deepest;
}

// A pass is for as many lanes as want 128 bytes between them.
static uint8_t count_wide_passes(const SampledShape *shape, uint32_t alignment, uint32_t width) {
    int64_t sorted[WARP_SIZE];
    uint8_t passes = 0;
    for (uint32_t first = 0; first < WARP_SIZE; first += width)
        passes += deepest_bank(
            sorted, sort_addresses(shape, ((1u << width) - 1) << first, alignment, sorted));
    return passes;
}

void warp_pattern_find(const SampledShape *shape, uint32_t alignment, uint32_t bytes,
                       WarpPattern *pattern) {
    int64_t sorted[WARP_SIZE];
    uint8_t lanes[BANKS] = {0}, rivals = 0;
    *pattern = (WarpPattern){.lanes = sort_addresses(shape, UINT32_MAX, alignment, sorted),
                             .is_paired = is_paired(shape, 1) || is_paired(shape, 2)};
    uint32_t width = (1u << LINE_SHIFT) / bytes << pattern->is_paired;
    pattern->passes = width < WARP_SIZE ? count_wide_passes(shape, alignment, width)
                                        : deepest_bank(sorted, pattern->lanes);
    for (int i = 0; i < pattern->lanes; i++) {
        // Its highest bit tells in what the address differs from the last.
        uint64_t change = i ? (uint64_t)(sorted[i] ^ sorted[i - 1]) : UINT64_MAX;
        uint64_t bank = (uint64_t)(sorted[i] >> WORD_SHIFT) % BANKS;
        rivals = change ? 1 : rivals + 1;
        pattern->addresses += change != 0;
        pattern->rivals = most(pattern->rivals, rivals);
        pattern->turns = most(pattern->turns, ++lanes[bank]);

        if (change >> LINE_SHIFT)
            pattern->lines[pattern->line_count++].line = sorted[i] >> LINE_SHIFT;
        PatternLine *line = &pattern->lines[pattern->line_count - 1];
        uint64_t sector = (uint64_t)(sorted[i] >> SECTOR_SHIFT) % LINE_SECTORS;
        line->sectors |= 1 << sector;
        line->rivals[sector] = most(line->rivals[sector], rivals);
    }
}
