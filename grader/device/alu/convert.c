// cvt, in which `type` is the destination's and `second_type` the source's.
#include "device/alu/formats.h"

static uint64_t integer_to_integer(const AluOp *op, AluLane *lane) {
    return result_bits(op, source_bits(op, lane, 0));
}

static uint64_t integer_to_integer_saturating(const AluOp *op, AluLane *lane) {
    return type_saturate(op->type, source_value(op, lane, 0));
}

// Here .ftz applies to f32 alone, and the hardware ignores it on the way to f16.
static double float_operand(const AluOp *op, uint64_t bits) {
    bool may_flush = op->second_type == ALU_F32 && op->type != ALU_F16;
    return may_flush ? float_source(op, ALU_F32, bits) : float_value(op->second_type, bits);
}

static uint64_t float_result(const AluOp *op, double value) {
    if (op->type == ALU_F64)
        return f64_bits(HAS(op, SAT) ? float_saturate(value) : value);
    if (op->type == ALU_F32)
        return narrow_result(op, ALU_F32, value);
    AluOp unflushed = {.modifiers = op->modifiers & ~MOD(FTZ), .rounding = op->rounding};
    uint32_t bits = narrow_result(&unflushed, op->type, value);
    bool is_infinite = (bits & ~float_sign(op->type)) == float_infinity(op->type);
    if (HAS(op, SATFINITE) && is_infinite)
        bits -= op->type == ALU_TF32 ? 1 << 13 : 1;
    return bits;
}

// Cuts a magnitude to the 53 bits of a double: by the rounding mode if that is the destination,
// else to odd, for the rounding that follows.
static double long_magnitude(const AluOp *op, uint64_t magnitude, bool is_negative) {
    int excess = 11 - __builtin_clzll(magnitude);
    uint64_t kept = magnitude >> excess;
    bool is_inexact = kept << excess != magnitude;
    if (op->type != ALU_F64)
        kept |= is_inexact;
    else if (op->rounding == ROUND_NEAREST_EVEN)
        return (double)magnitude;
    else
        kept += is_inexact && rounds_away(op->rounding, is_negative);
    return (double)kept * power_of_two(excess);
}

static uint64_t integer_to_float(const AluOp *op, AluLane *lane) {
    uint64_t bits = source_bits(op, lane, 0);
    bool is_negative = type_is_signed(op->second_type) && (int64_t)bits < 0;
    uint64_t magnitude = is_negative ? -bits : bits;
    if (magnitude >> 53 == 0)
        return float_result(op, (double)(int64_t)bits);
    double value = long_magnitude(op, magnitude, is_negative);
    return float_result(op, is_negative ? -value : value);
}

static uint64_t float_to_integer(const AluOp *op, AluLane *lane) {
    double value = round_integral(float_operand(op, lane->source[0]), op->rounding);
    if (fabs(value) < 0x1p63)
        return type_saturate(op->type, (int64_t)value);
    if (isnan(value)) {
        bool gives_top_bit = op->second_type == ALU_F64 || type_bits(op->type) == 64;
        return gives_top_bit ? result_bits(op, 1ull << (type_bits(op->type) - 1)) : 0;
    }
    if (value < 0)
        return type_saturate(op->type, INT64_MIN);
    return type_saturate(op->type, value < 0x1p64 ? (uint64_t)value : UINT64_MAX);
}

static int fraction_bits(AluType type) {
    return __builtin_ctzll(float_infinity(type));
}

// A conversion from or to f64 keeps a NaN's sign and the top of its payload, and makes it quiet.
static uint64_t carried_nan(const AluOp *op, uint64_t bits) {
    if (HAS(op, FTZ) && op->second_type == ALU_F32)
        bits = F32_NAN;
    uint64_t payload = bits << (64 - fraction_bits(op->second_type)) | F64_SIGN;
    uint64_t sign = bits & float_sign(op->second_type) ? float_sign(op->type) : 0;
    return sign | float_infinity(op->type) | payload >> (64 - fraction_bits(op->type));
}

static uint64_t float_to_float(const AluOp *op, AluLane *lane) {
    double value = float_operand(op, lane->source[0]);
    if (isnan(value) && !HAS(op, SAT) && (op->type == ALU_F64 || op->second_type == ALU_F64))
        return carried_nan(op, lane->source[0]);
    if (op->modifiers & MOD_ROUND_INTEGER)
        value = round_integral(value, op->rounding);
    return float_result(op, value);
}

// Copies the bits, even those of a NaN.
static uint64_t widen_bits(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, 0) << (type_bits(op->type) - type_bits(op->second_type));
}

// Every expf has one of these.
static uint64_t saturate_f32(const AluOp *op, AluLane *lane) {
    (void)op;
    return f32_bits((float)float_saturate(f32_from_bits(lane->source[0])));
}

static uint64_t float_to_tf32(const AluOp *op, AluLane *lane) {
    double value = float_operand(op, lane->source[0]);
    return isnan(value) ? lane->source[0] & 0xffffe000 : float_result(op, value);
}

static uint64_t floats_to_pair(const AluOp *op, AluLane *lane) {
    return float_result(op, float_operand(op, lane->source[0])) << 16 |
           float_result(op, float_operand(op, lane->source[1]));
}

// Shifts a and then b, saturated, into the low end of c.
static uint64_t pack_integers(const AluOp *op, AluLane *lane) {
    uint64_t packed = op->source_count == 3 ? lane->source[2] : 0;
    for (int i = 0; i < 2; i++) {
        uint64_t field =
            integer_saturate(source_value(op, lane, i), op->field_bits, type_is_signed(op->type));
        packed = packed << op->field_bits | (field & ((1u << op->field_bits) - 1));
    }
    return (uint32_t)packed;
}

#define BYTES (TYPE(U8) | TYPE(S8))
#define INTEGERS (TYPES_INTEGER | BYTES)
#define FLOATS (TYPE(F16) | TYPE(BF16) | TYPE(F32) | TYPE(F64))
#define PAIRS (TYPE(F16X2) | TYPE(BF16X2))
#define FINISHES (MOD(FTZ) | MOD(SAT))
#define LIMITS (MOD(RELU) | MOD(SATFINITE))

const AluForm alu_convert_forms[] = {
    {"cvt", "12", integer_to_integer, {INTEGERS, INTEGERS}, 0, 0},
    {"cvt", "12", integer_to_integer_saturating, {INTEGERS, INTEGERS}, MOD(SAT), 0},
    {"cvt", "12", integer_to_float, {FLOATS, INTEGERS}, MOD_ROUND, FINISHES},
    {"cvt", "12", float_to_integer, {INTEGERS, FLOATS}, MOD_ROUND_INTEGER, FINISHES},
    {"cvt", "12", widen_bits, {TYPE(F32), TYPE(F32) | TYPE(BF16)}, 0, 0},
    {"cvt", "12", saturate_f32, {TYPE(F32), TYPE(F32)}, MOD(SAT), 0},
    {"cvt", "12", widen_bits, {TYPE(F64), TYPE(F64)}, 0, 0},
    {"cvt", "12", float_to_float, {FLOATS, FLOATS}, MOD_ROUND_INTEGER, FINISHES},
    {"cvt", "12", float_to_float, {FLOATS, FLOATS}, 0, MOD_ROUND | FINISHES | LIMITS},
    {"cvt", "12", float_to_tf32, {TYPE(TF32), TYPE(F32)}, MOD(RNA), MOD(SATFINITE)},
    {"cvt", "122", floats_to_pair, {PAIRS, TYPE(F32)}, MOD(RN) | MOD(RZ), LIMITS},
    {"cvt", "u22", pack_integers, {TYPE(U16) | TYPE(S16), TYPE(S32)}, MOD(PACK), MOD(SAT)},
    {"cvt", "u223", pack_integers, {BYTES, TYPE(S32), TYPE(B32)}, MOD(PACK), MOD(SAT)},
    {0},
};
