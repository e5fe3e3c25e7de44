// Planes of one bit for each byte of memory. A plane has 8 bytes of padding at its end.
#pragma once

#include "device/execute/lanes.h"

#include <stddef.h>
#include <string.h>

static inline size_t bits_plane_bytes(uint64_t count) {
    return count / 8 + 9;
}

// Up to 56 bits.
ALWAYS_INLINE uint64_t bits_get(const uint8_t *plane, uint64_t start, uint32_t count) {
    uint64_t word;
    memcpy(&word, plane + start / 8, sizeof word);
    return word >> (start % 8) & ((1ull << count) - 1);
}

// The first position in [start, end) whose bit is `value`, else `end`.
uint64_t bits_find(const uint8_t *plane, uint64_t start, uint64_t end, bool value);
// Host threads may fill neighbouring ranges at once.
void bits_fill(uint8_t *plane, uint64_t start, uint64_t end, bool value);
void bits_copy(uint8_t *to, uint64_t to_start, const uint8_t *from, uint64_t from_start,
               uint64_t count);
