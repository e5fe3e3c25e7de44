#include "device/alu/formats.h"

double f16_value(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = fraction * 0x1p-24;
    else
        magnitude = (1024 + fraction) * power_of_two(exponent - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

double round_integral(double value, Rounding rounding) {
    switch (rounding) {
    case ROUND_TO_ZERO:
        return trunc(value);
    case ROUND_DOWN:
        return floor(value);
    case ROUND_UP:
        return ceil(value);
    case ROUND_NEAREST_AWAY:
        return round(value);
    default:
        return rint(value);
    }
}

static uint32_t round_magnitude(double value, int exponent_bits, int fraction_bits,
                                Rounding rounding) {
    int bias = (1 << (exponent_bits - 1)) - 1;
    uint32_t infinity = ((1u << exponent_bits) - 1) << fraction_bits;
    int exponent = (int)(f64_bits(value) >> 52 & 0x7ff) - 1023;
    if (exponent > bias) {
        bool is_nearest = rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY;
        bool overflows = isinf(value) || is_nearest || rounds_away(rounding, value < 0);
        return overflows ? infinity : infinity - 1;
    }
    if (exponent < 1 - bias)
        exponent = 1 - bias;
    double units = round_integral(value * power_of_two(fraction_bits - exponent), rounding);
    // The leading one, and a carry out of the fraction, add themselves to the exponent field.
    return ((uint32_t)(exponent + bias - 1) << fraction_bits) + (uint32_t)fabs(units);
}

uint32_t narrow_round(AluType type, double value, Rounding rounding) {
    uint32_t sign = signbit(value) ? (uint32_t)float_sign(type) : 0;
    if (type == ALU_F16)
        return sign | round_magnitude(value, 5, 10, rounding);
    if (type == ALU_BF16)
        return sign | round_magnitude(value, 8, 7, rounding);
    return sign | round_magnitude(value, 8, 10, rounding) << 13;
}
