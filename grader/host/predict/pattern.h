// What one warp's access asks of the banks and the caches.
#pragma once

#include "device/sample/sample.h"

enum { SECTOR = 32, CACHE_LINE = 128, LINE_SECTORS = CACHE_LINE / SECTOR };

typedef struct {
    int64_t line;                 // from the first lane's
    uint8_t sectors;              // a bit for each
    uint8_t rivals[LINE_SECTORS]; // the most lanes with one address, in each
} PatternLine;

typedef struct {
    uint8_t lanes, addresses; // the distinct ones
    uint8_t rivals;           // the most lanes with one address
    uint8_t passes;           // through the 32 banks, each of which gives one word at a time
    uint8_t turns;            // the same, if lanes with one address cannot share a pass
    bool is_paired; // neighbouring lanes have one address, so wide values go to two at once
    uint8_t line_count;
    PatternLine lines[WARP_SIZE];
} WarpPattern;

// `alignment` is the first lane's place in its line of 128 bytes.
void warp_pattern_find(const SampledShape *shape, uint32_t alignment, uint32_t bytes,
                       WarpPattern *pattern);
