// The operands of the instruction sweeps: every pair of 32 awkward values, then as many random
// ones, drawn so that ties, cancellation, overflow and underflow are common.
#pragma once

#include "report.h"

enum { AWKWARD = 32, CASES = 2 * AWKWARD * AWKWARD, SOURCES = 4 };

enum Kind { none, pred, count, i8, i16, i32, i64, f16, bf16, f16x2, bf16x2, f32, f64, KINDS };

inline uint64_t awkward_integer(int bits, int index) {
    uint64_t top = 1ull << (bits - 1), half = 1ull << bits / 2;
    const uint64_t values[AWKWARD] = {0,
                                      1,
                                      2,
                                      3,
                                      7,
                                      10,
                                      31,
                                      32,
                                      127,
                                      128,
                                      255,
                                      256,
                                      -1ull,
                                      -2ull,
                                      -7ull,
                                      -128ull,
                                      -129ull,
                                      top,
                                      top + 1,
                                      top - 1,
                                      top / 2,
                                      half,
                                      half - 1,
                                      half / 2,
                                      -half,
                                      0x7fffff,
                                      0x800000,
                                      0x1000001,
                                      0x5555555555555555,
                                      0x80ff7f0180ff7f01,
                                      0xfedcba9876543210,
                                      0x20000000000001};
    return values[index];
}

inline uint64_t random_integer(int bits, uint64_t seed) {
    uint64_t value = mix(seed) >> (64 - bits), shape = mix(seed + 1);
    if (shape & 1)
        value >>= (shape >> 8) % bits;
    if (shape & 2)
        value = (value | 1) << (shape >> 16) % bits;
    return shape & 4 ? -value : value;
}

struct FloatFormat {
    int exponent_bits, fraction_bits;

    int bias() const {
        return (1 << (exponent_bits - 1)) - 1;
    }
    uint64_t sign() const {
        return 1ull << (exponent_bits + fraction_bits);
    }
    // 2^exponent, or the nearest that there is.
    uint64_t power(int exponent) const {
        int field = exponent + bias();
        return (uint64_t)(field < 0 ? 0 : field > 2 * bias() ? 2 * bias() : field) << fraction_bits;
    }

    uint64_t awkward(int index) const {
        uint64_t normal = 1ull << fraction_bits, half = normal / 2, one = power(0);
        uint64_t infinity = sign() - normal;
        const uint64_t values[AWKWARD] = {0,
                                          sign(),
                                          1,
                                          sign() | 1,
                                          normal - 1,
                                          sign() | half,
                                          normal,
                                          sign() | (normal + 1),
                                          one,
                                          sign() | one,
                                          one + 1,
                                          one - 1,
                                          one - 2,
                                          power(-1),
                                          sign() | power(-1),
                                          one | half,
                                          sign() | power(1) | half / 2,
                                          power(1) | half,
                                          power(-fraction_bits - 1),
                                          power(8) - 1,
                                          power(16) - 1,
                                          power(31),
                                          sign() | power(31) | 1,
                                          power(63),
                                          power(64),
                                          infinity - 1,
                                          sign() | (infinity - 1),
                                          infinity,
                                          sign() | infinity,
                                          infinity | half,
                                          sign() | infinity | half | half / 4 | 5,
                                          infinity | half / 2 | 3};
        return values[index];
    }

    uint64_t random(uint64_t seed) const {
        // Where the narrower formats and the integers end.
        const int centres[] = {0,    0,   0,      0,       0,          3,          8,
                               15,   24,  32,     62,      -14,        -22,        -126,
                               -146, 127, bias(), -bias(), bias() / 2, -bias() / 2};
        uint64_t shape = mix(seed + 1), mask = (1ull << fraction_bits) - 1;
        uint64_t fraction = shape & 0x30 ? mix(seed) & mask : mask;
        if (shape & 2)
            fraction = fraction << (shape >> 8) % fraction_bits & mask;
        int exponent = centres[(shape >> 16) % COUNT_OF(centres)] + (int)((shape >> 32) % 7) - 3;
        return (shape & 1 ? sign() : 0) | power(exponent) | fraction;
    }
};

inline bool is_f64_nan(uint64_t bits) {
    return bits << 1 > 0x7ffull << 53;
}

inline uint64_t make_operand(Kind kind, int source, int test) {
    uint64_t seed = mix(test * SOURCES + source);
    bool is_awkward = test < AWKWARD * AWKWARD;
    int index = source == 0 ? test % AWKWARD : source == 1 ? test / AWKWARD : seed % AWKWARD;
    auto integer = [&](int bits) {
        return (is_awkward ? awkward_integer(bits, index) : random_integer(bits, seed)) &
               -1ull >> (64 - bits);
    };
    auto real = [&](FloatFormat format) {
        return is_awkward ? format.awkward(index) : format.random(seed);
    };
    switch (kind) {
    case pred:
        return seed >> 40 & 1;
    case count:
        return is_awkward ? integer(32) : seed % 67;
    case i8: // in a wider register, whose other bits must not matter
        return integer(8) | (seed & 0xffffff00);
    case i16:
        return integer(16);
    case i32:
        return integer(32);
    case i64:
        return integer(64);
    case f16:
        return real({5, 10});
    case bf16:
        return real({8, 7});
    case f16x2:
    case bf16x2: {
        Kind element = kind == f16x2 ? f16 : bf16;
        return make_operand(element, source, test) | make_operand(element, source, CASES - 1 - test)
                                                         << 16;
    }
    case f32:
        return real({8, 23});
    case f64:
        // Which of two NaNs an f64 instruction passes on depends on ptxas, so make them the same.
        for (int earlier = 0; earlier < source; earlier++)
            if (is_f64_nan(real({11, 52})) && is_f64_nan(make_operand(f64, earlier, test)))
                return make_operand(f64, earlier, test);
        return real({11, 52});
    default:
        return 0;
    }
}
