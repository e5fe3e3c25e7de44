// A warp's 32 lanes, as masks and as loops for the vectoriser.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WARP_SIZE = 32 };
#define ALL_LANES 0xffffffffu

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// NOLINTBEGIN(bugprone-macro-parentheses): declared names cannot be parenthesised.
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (uint32_t lane##_left = (lanes), lane;                                                     \
         lane##_left && (lane = __builtin_ctz(lane##_left), true); lane##_left &= lane##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

ALWAYS_INLINE uint32_t first_lane(uint32_t lanes) {
    return __builtin_ctz(lanes);
}

ALWAYS_INLINE uint32_t count_lanes(uint32_t lanes) {
    return __builtin_popcount(lanes);
}

// A table, because a variable shift does not vectorise everywhere.
#define FOUR_LANE_BITS(first) 1u << (first), 2u << (first), 4u << (first), 8u << (first)
static const uint32_t lane_bit[WARP_SIZE] = {
    FOUR_LANE_BITS(0),  FOUR_LANE_BITS(4),  FOUR_LANE_BITS(8),  FOUR_LANE_BITS(12),
    FOUR_LANE_BITS(16), FOUR_LANE_BITS(20), FOUR_LANE_BITS(24), FOUR_LANE_BITS(28)};

// Copies some lanes of 4 or 8 bytes each.
ALWAYS_INLINE void lanes_blend(void *to, const void *from, uint32_t lanes, uint32_t bytes) {
    if (lanes == ALL_LANES) {
        typedef uint8_t Chunk __attribute__((vector_size(32), aligned(1)));
#pragma GCC unroll 8
        for (uint32_t i = 0; i < bytes; i++)
            ((Chunk *)to)[i] = ((const Chunk *)from)[i];
        return;
    }
#pragma GCC ivdep
    for (int i = 0; i < WARP_SIZE; i++) {
        int32_t take = -(int32_t)((lanes & lane_bit[i]) != 0);
        if (bytes == 4)
            ((int32_t *)to)[i] ^= (((int32_t *)to)[i] ^ ((const int32_t *)from)[i]) & take;
        else
            ((int64_t *)to)[i] ^= (((int64_t *)to)[i] ^ ((const int64_t *)from)[i]) & take;
    }
}

// Hot code is written once, as an ALWAYS_INLINE function, and compiled for each instruction set.
typedef enum { VARIANT_PORTABLE, VARIANT_AVX2, VARIANT_COUNT } Variant;

#ifdef __x86_64__
#define TARGET_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#else
#define TARGET_AVX2
#endif

// Defines the instruction handlers that VARIANTS_OF(name) lists.
#define DEFINE_VARIANTS(name)                                                                      \
    static void name##_portable(Warp *warp, const Op *op, uint32_t lanes) {                        \
        name(warp, op, lanes);                                                                     \
    }                                                                                              \
    TARGET_AVX2 static void name##_avx2(Warp *warp, const Op *op, uint32_t lanes) {                \
        name(warp, op, lanes);                                                                     \
    }
#define VARIANTS_OF(name)                                                                          \
    { name##_portable, name##_avx2 }
