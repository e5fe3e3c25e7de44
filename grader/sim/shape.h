// How a warp's addresses lie relative to each other. An instruction tends to keep one shape while
// its base address moves, so what follows from the shape is worked out once and kept.
#pragma once

#include "sim/lanes.h"

enum { OCTETS = 4, OCTET_LANES = 8, SHAPE_CACHE_BITS = 9, SECTOR_BYTES = 32 };
#define MAX_SHAPE_SPAN (1 << 30)

// Blocks narrower than a warp give each few lanes a row of their own, so patterns are found for
// every eight lanes.
typedef enum { OCTET_IDLE, OCTET_CONSECUTIVE, OCTET_UNIFORM, OCTET_SCATTERED } OctetPattern;

typedef struct Shape {
    _Alignas(64) int32_t offsets[WARP_SIZE]; // in bytes from the first active lane's; 0 if idle
    int32_t active[WARP_SIZE];               // -1 or 0
    uint32_t lanes, bytes;
    int32_t start, end;   // the lowest offset, and the end of the highest access
    uint32_t offset_bits; // all offsets or-ed, for checking alignment
    uint8_t patterns[OCTETS];
    uint8_t lane_count, distinct_count;
    bool is_dense; // every byte from start to end is accessed
    uint8_t ideal_sectors, ideal_passes;
    uint8_t sectors[SECTOR_BYTES], passes[4]; // by the base's alignment; 0 until counted
} Shape;

// Completes a shape whose offsets are filled in for `lanes`.
void shape_build(Shape *shape, uint32_t lanes, uint32_t bytes);
// These fill in and return an element of `sectors` and of `passes`.
uint32_t shape_count_sectors(Shape *shape, uint32_t alignment);
uint32_t shape_count_passes(Shape *shape, uint32_t alignment);

// Copies each active lane's `bytes` between packed values and memory, where lanes are
// `offset * bytes / shape->bytes` from `base`. Inlined for a constant `bytes`.
ALWAYS_INLINE void shape_transfer(const Shape *shape, uint8_t *base, uint8_t *values,
                                  uint32_t bytes, uint32_t shape_bytes, bool to_memory) {
    uint32_t shift = __builtin_ctz(shape_bytes);
#pragma GCC unroll 4
    for (uint32_t octet = 0; octet < OCTETS; octet++) {
        const int32_t *offsets = shape->offsets + octet * OCTET_LANES;
        uint8_t *packed = values + octet * OCTET_LANES * bytes;
        uint8_t *first = base + (int64_t)(offsets[0] >> shift) * bytes;
        uint8_t pattern = shape->patterns[octet];
        if (pattern == OCTET_CONSECUTIVE && bytes >= 4) {
            typedef uint8_t Chunk __attribute__((vector_size(32), aligned(1)));
            for (uint32_t i = 0; i < bytes / 4; i++)
                ((Chunk *)(to_memory ? first : packed))[i] =
                    ((Chunk *)(to_memory ? packed : first))[i];
        } else if (pattern == OCTET_UNIFORM && !to_memory && bytes == 4) {
            typedef uint32_t Words __attribute__((vector_size(32), aligned(1)));
            *(Words *)packed = (Words){0} + *(const uint32_t *)first;
        } else if (pattern != OCTET_IDLE) {
            FOR_EACH_LANE (i, shape->lanes >> octet * OCTET_LANES & 0xff) {
                uint8_t *cell = base + (int64_t)(offsets[i] >> shift) * bytes;
                __builtin_memcpy(to_memory ? cell : packed + i * bytes,
                                 to_memory ? packed + i * bytes : cell, bytes);
            }
        }
    }
}
