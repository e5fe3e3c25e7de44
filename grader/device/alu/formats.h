// Floating-point formats, and rounding between them without touching the processor's mode.
// Every value of f16, bf16, tf32 and f32 is exact as a double, so a double carries them all.
#pragma once

#include "device/alu/forms.h"

#include <math.h>
#include <string.h>

typedef enum {
    ROUND_NEAREST_EVEN,
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_NEAREST_AWAY,
} Rounding;

// What the hardware gives for an invalid operation. Narrower formats also replace any NaN by it.
#define F32_NAN 0x7fffffffu
#define HALF_NAN 0x7fffu
#define F64_NAN 0xfff8000000000000ull
#define F64_QUIET_BIT 0x0008000000000000ull
#define F64_SIGN 0x8000000000000000ull

static inline float f32_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double f64_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// For -1022 <= exponent <= 1023.
static inline double power_of_two(int exponent) {
    return f64_from_bits((uint64_t)(exponent + 1023) << 52);
}

double f16_value(uint16_t bits);
// Rounds a value that is not a NaN to f16, bf16 or tf32.
uint32_t narrow_round(AluType type, double value, Rounding rounding);
// Rounds to a whole number.
double round_integral(double value, Rounding rounding);

// Whether a directed rounding makes the magnitude of an inexact value larger.
static inline bool rounds_away(Rounding rounding, bool is_negative) {
    return ((rounding == ROUND_DOWN) & is_negative) | ((rounding == ROUND_UP) & !is_negative);
}

static inline uint32_t f32_round(double value, Rounding rounding) {
    float nearest = (float)value;
    if (rounding == ROUND_NEAREST_EVEN || nearest == value)
        return f32_bits(nearest);
    uint32_t truncated = f32_bits(nearest) - (fabsf(nearest) > fabs(value));
    return truncated + rounds_away(rounding, signbit(value));
}

static inline uint64_t float_sign(AluType type) {
    return 1ull << (type_bits(type) - 1);
}

static inline uint64_t float_infinity(AluType type) {
    return type == ALU_F64    ? 0x7ff0000000000000
           : type == ALU_F16  ? 0x7c00
           : type == ALU_BF16 ? 0x7f80
                              : 0x7f800000;
}

// Replaces a subnormal by the zero of its sign.
static inline uint64_t float_flush(AluType type, uint64_t bits) {
    return bits & float_infinity(type) ? bits : bits & float_sign(type);
}

static inline double float_value(AluType type, uint64_t bits) {
    if (type == ALU_F32)
        return f32_from_bits((uint32_t)bits);
    if (type == ALU_F64)
        return f64_from_bits(bits);
    return type == ALU_F16 ? f16_value((uint16_t)bits) : f32_from_bits((uint32_t)bits << 16);
}

// A source as the instruction sees it, after .ftz.
static inline double float_source(const AluOp *op, AluType type, uint64_t bits) {
    return float_value(type, HAS(op, FTZ) ? float_flush(type, bits) : bits);
}

// Clamps to [0, 1]; a NaN and -0 become +0.
static inline double float_saturate(double value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static inline uint32_t float_round(AluType type, double value, Rounding rounding) {
    return type == ALU_F32 ? f32_round(value, rounding) : narrow_round(type, value, rounding);
}

// .ftz flushes a result that would be below the smallest normal number even if it were rounded to
// a full significand, so some that ordinary rounding lifts to that number go too.
static inline uint32_t flush_result(AluType type, uint32_t bits, double value, Rounding rounding) {
    uint32_t sign = float_sign(type),
             smallest_normal = float_infinity(type) & -float_infinity(type);
    if ((bits & ~sign) > smallest_normal)
        return bits;
    return (float_round(type, 2 * value, rounding) & ~sign) < 2 * smallest_normal ? bits & sign
                                                                                  : bits;
}

// The bits that an instruction gives in a format narrower than f64: it applies the rounding mode,
// .sat, .relu and .ftz. `value` is exact, or rounded to odd.
static inline uint32_t narrow_result(const AluOp *op, AluType type, double value) {
    if (HAS(op, SAT))
        value = float_saturate(value);
    if (isnan(value))
        return type_bits(type) == 32 ? F32_NAN : HALF_NAN;
    if (HAS(op, RELU) && value <= 0)
        return 0;
    uint32_t bits = float_round(type, value, op->rounding);
    return HAS(op, FTZ) ? flush_result(type, bits, value, op->rounding) : bits;
}
