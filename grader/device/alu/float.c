// Exact arithmetic in f32, f16 and bf16. It works in doubles, where a product of two such values
// is exact, and a quotient or root is too close to the truth to be rounded differently.
#include "device/alu/formats.h"

static inline double operand(const AluOp *op, const AluLane *lane, int index) {
    return float_source(op, op->type, lane->source[index]);
}

// a + b, its last bit set if it is inexact, so that rounding it again to fewer bits is right.
static inline double sum_to_odd(double a, double b, Rounding rounding) {
    double sum = a + b;
    if (sum == 0 && rounding == ROUND_DOWN)
        return signbit(a) || signbit(b) ? -0.0 : 0.0;
    double b_part = sum - a;
    double error = (a - (sum - b_part)) + (b - b_part);
    uint64_t is_inexact = fabs(error) > 0, is_too_far = (f64_bits(error) ^ f64_bits(sum)) >> 63;
    return f64_from_bits((f64_bits(sum) - (is_inexact & is_too_far)) | is_inexact);
}

static inline uint64_t rounded_sum(const AluOp *op, double a, double b) {
    return narrow_result(op, op->type, sum_to_odd(a, b, op->rounding));
}

static uint64_t add(const AluOp *op, AluLane *lane) {
    return rounded_sum(op, operand(op, lane, 0), operand(op, lane, 1));
}

static uint64_t subtract(const AluOp *op, AluLane *lane) {
    return rounded_sum(op, operand(op, lane, 0), -operand(op, lane, 1));
}

static uint64_t multiply(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, operand(op, lane, 0) * operand(op, lane, 1));
}

static uint64_t multiply_add(const AluOp *op, AluLane *lane) {
    return rounded_sum(op, operand(op, lane, 0) * operand(op, lane, 1), operand(op, lane, 2));
}

// The same without .ftz or .sat, because every expf has one that rounds down.
static uint64_t plain_multiply_add(const AluOp *op, AluLane *lane) {
    double a = f32_from_bits(lane->source[0]), b = f32_from_bits(lane->source[1]);
    double sum = sum_to_odd(a * b, f32_from_bits(lane->source[2]), op->rounding);
    return isnan(sum) ? F32_NAN : f32_round(sum, op->rounding);
}

static uint64_t divide(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, operand(op, lane, 0) / operand(op, lane, 1));
}

static uint64_t reciprocal(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, 1 / operand(op, lane, 0));
}

static uint64_t square_root(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, sqrt(operand(op, lane, 0)));
}

static uint64_t negate(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, -operand(op, lane, 0));
}

static uint64_t absolute(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, fabs(operand(op, lane, 0)));
}

static uint64_t copy_sign(const AluOp *op, AluLane *lane) {
    uint64_t sign = float_sign(op->type);
    return (lane->source[0] & sign) | (lane->source[1] & (sign - 1));
}

// The smaller or the larger source, where -0 is below +0 and a NaN loses unless .NaN is given.
static uint64_t extreme(const AluOp *op, const AluLane *lane, bool wants_smaller) {
    double a = operand(op, lane, 0), b = operand(op, lane, 1);
    if (isnan(a) || isnan(b))
        return narrow_result(op, op->type, HAS(op, KEEP_NAN) ? NAN : isnan(a) ? b : a);
    bool a_is_smaller = a < b || (a == b && signbit(a));
    return narrow_result(op, op->type, a_is_smaller == wants_smaller ? a : b);
}

static uint64_t minimum(const AluOp *op, AluLane *lane) {
    return extreme(op, lane, true);
}

static uint64_t maximum(const AluOp *op, AluLane *lane) {
    return extreme(op, lane, false);
}

#define FINISHES (MOD(FTZ) | MOD(SAT))

const AluForm alu_float_forms[] = {
    {"add", "111", add, {TYPES_NARROW_FLOAT}, 0, MOD_ROUND | FINISHES},
    {"sub", "111", subtract, {TYPES_NARROW_FLOAT}, 0, MOD_ROUND | FINISHES},
    {"mul", "111", multiply, {TYPES_NARROW_FLOAT}, 0, MOD_ROUND | FINISHES},
    {"fma", "1111", plain_multiply_add, {TYPE(F32)}, MOD_ROUND, 0},
    {"fma", "1111", multiply_add, {TYPES_NARROW_FLOAT}, MOD_ROUND, FINISHES | MOD(RELU)},
    {"mad", "1111", multiply_add, {TYPE(F32)}, 0, MOD_ROUND | FINISHES},
    // The exact result is within the error allowed to .full and .approx.
    {"div", "111", divide, {TYPE(F32)}, MOD_ROUND | MOD(FULL), MOD(FTZ)},
    {"rcp", "11", reciprocal, {TYPE(F32)}, MOD_ROUND | MOD(APPROX), MOD(FTZ)},
    {"sqrt", "11", square_root, {TYPE(F32)}, MOD_ROUND | MOD(APPROX), MOD(FTZ)},
    {"neg", "11", negate, {TYPES_NARROW_FLOAT}, 0, MOD(FTZ)},
    {"abs", "11", absolute, {TYPES_NARROW_FLOAT}, 0, MOD(FTZ)},
    {"copysign", "111", copy_sign, {TYPE(F32) | TYPE(F64)}, 0, 0},
    {"min", "111", minimum, {TYPES_NARROW_FLOAT}, 0, MOD(FTZ) | MOD(KEEP_NAN)},
    {"max", "111", maximum, {TYPES_NARROW_FLOAT}, 0, MOD(FTZ) | MOD(KEEP_NAN)},
    {0},
};
