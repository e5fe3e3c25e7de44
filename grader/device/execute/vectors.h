// What the compiler's vectoriser does badly, written for each instruction set.
#pragma once

#include "device/memory/shape.h"

#include <stddef.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

ALWAYS_INLINE uint32_t all_bits_if(bool condition) {
    return -(uint32_t)condition;
}

// The lanes whose flag is all ones, and not zero.
ALWAYS_INLINE uint32_t lanes_flagged(const uint32_t flags[WARP_SIZE]) {
    uint32_t lanes = 0;
#if defined(__AVX512DQ__)
    for (int i = 0; i < WARP_SIZE; i += 16)
        lanes |= (uint32_t)_mm512_movepi32_mask(_mm512_loadu_si512(flags + i)) << i;
#elif defined(__AVX2__)
#pragma GCC unroll 4
    for (int i = 0; i < WARP_SIZE; i += 8)
        lanes |= (uint32_t)_mm256_movemask_ps(_mm256_loadu_ps((const float *)flags + i)) << i;
#else
    for (int i = 0; i < WARP_SIZE; i++)
        lanes |= flags[i] & lane_bit[i];
#endif
    return lanes;
}

// The lanes i for which the condition holds.
#define LANES_WHERE(condition)                                                                     \
    __extension__({                                                                                \
        uint32_t flags[WARP_SIZE];                                                                 \
        for (int i = 0; i < WARP_SIZE; i++)                                                        \
            flags[i] = all_bits_if(condition);                                                     \
        lanes_flagged(flags);                                                                      \
    })

// Copies some lanes of 4 or 8 bytes each.
ALWAYS_INLINE void lanes_blend(void *restrict to, const void *restrict from, uint32_t lanes,
                               uint32_t bytes) {
#ifdef __AVX512F__
#pragma GCC unroll 4
    for (uint32_t i = 0; i < bytes / 2; i++) {
        __m512i *target = (__m512i *)to + i;
        __m512i old = _mm512_loadu_si512(target),
                new = _mm512_loadu_si512((const __m512i *)from + i);
        _mm512_storeu_si512(target, bytes == 4 ? _mm512_mask_mov_epi32(old, lanes >> 16 * i, new)
                                               : _mm512_mask_mov_epi64(old, lanes >> 8 * i, new));
    }
#else
    if (lanes == ALL_LANES) {
        typedef uint8_t Chunk __attribute__((vector_size(32), aligned(1)));
#pragma GCC unroll 8
        for (uint32_t i = 0; i < bytes; i++)
            ((Chunk *)to)[i] = ((const Chunk *)from)[i];
        return;
    }
    for (int i = 0; i < WARP_SIZE; i++) {
        int32_t take = (int32_t)all_bits_if(lanes & lane_bit[i]);
        if (bytes == 4)
            ((int32_t *)to)[i] ^= (((int32_t *)to)[i] ^ ((const int32_t *)from)[i]) & take;
        else
            ((int64_t *)to)[i] ^= (((int64_t *)to)[i] ^ ((const int64_t *)from)[i]) & take;
    }
#endif
}

// Whether each active lane's address is `first` plus its offset.
ALWAYS_INLINE bool shape_fits(const Shape *shape, const void *addresses, uint64_t first,
                              bool is_narrow) {
#ifdef __AVX512F__
    const __m512i *vectors = addresses;
    uint32_t strays = 0;
    if (is_narrow) {
        __m512i base = _mm512_set1_epi32((int32_t)first);
        for (int i = 0; i < 2; i++)
            strays |= (uint32_t)_mm512_cmpneq_epi32_mask(
                          vectors[i], _mm512_add_epi32(base, ((const __m512i *)shape->offsets)[i]))
                      << 16 * i;
    } else {
        __m512i base = _mm512_set1_epi64((int64_t)first);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            __m512i offsets = _mm512_cvtepi32_epi64(((const __m256i *)shape->offsets)[i]);
            strays |=
                (uint32_t)_mm512_cmpneq_epi64_mask(vectors[i], _mm512_add_epi64(base, offsets))
                << 8 * i;
        }
    }
    return !(strays & shape->lanes);
#else
    const uint32_t *words = addresses;
    const uint64_t *wides = addresses;
    uint64_t errors = 0;
    if (is_narrow)
        return !(LANES_WHERE(words[i] != (uint32_t)first + shape->offsets[i]) & shape->lanes);
    if (shape->lanes == ALL_LANES)
        for (int i = 0; i < WARP_SIZE; i++)
            errors |= wides[i] - first - (int64_t)shape->offsets[i];
    else
        for (int i = 0; i < WARP_SIZE; i++)
            errors |= (wides[i] - first - (int64_t)shape->offsets[i]) &
                      (int64_t)(int32_t)all_bits_if(shape->lanes & lane_bit[i]);
    return !errors;
#endif
}

ALWAYS_INLINE void transfer_octet(const Shape *shape, uint32_t octet, uint8_t *base,
                                  uint8_t *values, uint32_t bytes, uint32_t shift, bool to_memory) {
    const int32_t *offsets = shape->offsets + octet * OCTET_LANES;
    uint8_t *packed = values + octet * OCTET_LANES * bytes;
    uint8_t *first = base + (int64_t)(offsets[0] >> shift) * bytes;
    uint8_t pattern = shape->patterns[octet];
    if (pattern == OCTET_CONSECUTIVE) {
        typedef uint8_t Chunk __attribute__((vector_size(32), aligned(1)));
        uint8_t *to = to_memory ? first : packed, *from = to_memory ? packed : first;
        if (bytes < 4)
            __builtin_memcpy(to, from, (size_t)OCTET_LANES * bytes);
        for (uint32_t i = 0; i < bytes / 4; i++)
            ((Chunk *)to)[i] = ((Chunk *)from)[i];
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

#ifdef __AVX512F__
ALWAYS_INLINE __m512i widen_indices(const uint8_t *indices) {
    return _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)indices));
}

// Words that no lane wants are not touched, so a window may hang over the end of the memory.
ALWAYS_INLINE void transfer_window(const Window *window, uint32_t *base, uint32_t *values,
                                   __mmask16 lanes, bool to_memory) {
    uint32_t *first = base + window->first;
    __m512i own = _mm512_loadu_si512(values);
    if (to_memory) {
        _mm512_mask_storeu_epi32(first, window->elements,
                                 _mm512_permutexvar_epi32(widen_indices(window->lane_of), own));
        if (window->elements >> 16)
            _mm512_mask_storeu_epi32(
                first + 16, window->elements >> 16,
                _mm512_permutexvar_epi32(widen_indices(window->lane_of + 16), own));
        return;
    }
    __m512i low = _mm512_maskz_loadu_epi32(window->elements, first), high = low;
    if (window->elements >> 16)
        high = _mm512_maskz_loadu_epi32(window->elements >> 16, first + 16);
    __m512i loaded = _mm512_permutex2var_epi32(low, widen_indices(window->element_of), high);
    _mm512_storeu_si512(values, _mm512_mask_mov_epi32(own, lanes, loaded));
}
#endif

// Copies each active lane's `bytes` between packed values and memory, where lanes are
// `offset * bytes / shape_bytes` from `base`. Inlined for a constant `bytes`.
ALWAYS_INLINE void shape_transfer(const Shape *shape, uint8_t *base, uint8_t *values,
                                  uint32_t bytes, uint32_t shape_bytes, bool to_memory) {
#ifdef __AVX512F__
    if (bytes == 4 && shape->has_windows) {
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++)
            transfer_window(&shape->windows[half], (uint32_t *)base, (uint32_t *)values + 16 * half,
                            shape->lanes >> 16 * half, to_memory);
        return;
    }
#endif
#pragma GCC unroll 4
    for (uint32_t octet = 0; octet < OCTETS; octet++)
        transfer_octet(shape, octet, base, values, bytes, __builtin_ctz(shape_bytes), to_memory);
}
