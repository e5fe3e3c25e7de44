// The .approx instructions. The hardware interpolates in unpublished tables, so these give nearly
// the true value instead. They sum their own series, because libm's last bit varies by machine.
#include "base/alloc.h"
#include "device/alu/formats.h"
#include "device/alu/series.h"

static inline double operand(const AluOp *op, const AluLane *lane, int index) {
    return float_source(op, op->type, lane->source[index]);
}

static inline double two_to_the(double x) {
    return fabs(x) < 200 ? two_to_the_small(x) : x < 0 ? 0 : x * INFINITY;
}

static double logarithm_base_2(double x) {
    static const double atanh_series[] = {1,       1.0 / 3,  1.0 / 5, 1.0 / 7,
                                          1.0 / 9, 1.0 / 11, 1.0 / 13};
    if (!(x > 0) || isinf(x))
        return x == 0 ? -INFINITY : x < 0 ? NAN : x;
    int exponent = (int)(f64_bits(x * M_SQRT2) >> 52) - 1023;
    double near_one = x * power_of_two(-exponent);
    double ratio = (near_one - 1) / (near_one + 1);
    double atanh = ratio * polynomial(ratio * ratio, atanh_series, COUNT_OF(atanh_series));
    return exponent + 2 * M_LOG2E * atanh;
}

static double sine_of_turns(double turns) {
    static const double sine_series[] = {
        1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800};
    if (fabs(turns) > 0.5)
        turns -= rint(turns);
    if (fabs(turns) > 0.25)
        turns = copysign(0.5, turns) - turns;
    double angle = 2 * M_PI * turns;
    return angle * polynomial(angle * angle, sine_series, COUNT_OF(sine_series));
}

// The hardware scales an angle to turns in f32, which is why large angles lose accuracy.
static double angle_in_turns(const AluLane *lane) {
    double angle = float_value(ALU_F32, float_flush(ALU_F32, lane->source[0]));
    uint32_t turns = f32_round(angle * (float)(0.5 * M_1_PI), ROUND_TO_ZERO);
    return isnan(angle) ? NAN : float_value(ALU_F32, float_flush(ALU_F32, turns));
}

static uint64_t sine(const AluOp *op, AluLane *lane) {
    return narrow_result(op, ALU_F32, sine_of_turns(angle_in_turns(lane)));
}

static uint64_t cosine(const AluOp *op, AluLane *lane) {
    double turns = angle_in_turns(lane);
    return narrow_result(op, ALU_F32, sine_of_turns(turns - rint(turns) + 0.25));
}

static uint64_t exponential(const AluOp *op, AluLane *lane) {
    return narrow_result(op, op->type, two_to_the(operand(op, lane, 0)));
}

static uint64_t logarithm(const AluOp *op, AluLane *lane) {
    return narrow_result(op, ALU_F32, logarithm_base_2(operand(op, lane, 0)));
}

static uint64_t hyperbolic_tangent(const AluOp *op, AluLane *lane) {
    double x = operand(op, lane, 0);
    if (fabs(x) < 0x1p-13)
        return narrow_result(op, op->type, x);
    return narrow_result(op, op->type, 1 - 2 / (two_to_the(2 * M_LOG2E * x) + 1));
}

static uint64_t reciprocal_root(const AluOp *op, AluLane *lane) {
    return narrow_result(op, ALU_F32, 1 / sqrt(operand(op, lane, 0)));
}

// a * (1 / b), where the reciprocal of a divisor above 2^126 underflows to zero.
static uint64_t divide(const AluOp *op, AluLane *lane) {
    double a = operand(op, lane, 0), b = operand(op, lane, 1);
    return narrow_result(op, ALU_F32, fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b);
}

// The coarse f64 forms, the seeds of Newton's method, read and write only the upper word.
#define UPPER_WORD 0xffffffff00000000ull

static double coarse_operand(const AluLane *lane) {
    return f64_from_bits(float_flush(ALU_F64, lane->source[0] & UPPER_WORD));
}

static uint64_t coarse_result(double value) {
    if (isnan(value))
        return (uint64_t)F32_NAN << 32;
    return float_flush(ALU_F64, f64_bits(value) & UPPER_WORD);
}

static uint64_t coarse_reciprocal(const AluOp *op, AluLane *lane) {
    (void)op;
    return coarse_result(1 / coarse_operand(lane));
}

static uint64_t coarse_reciprocal_root(const AluOp *op, AluLane *lane) {
    (void)op;
    return coarse_result(1 / sqrt(coarse_operand(lane)));
}

const AluForm alu_approximate_forms[] = {
    {"sin", "11", sine, {TYPE(F32)}, MOD(APPROX), MOD(FTZ)},
    {"cos", "11", cosine, {TYPE(F32)}, MOD(APPROX), MOD(FTZ)},
    {"ex2", "11", exponential, {TYPES_NARROW_FLOAT}, MOD(APPROX), MOD(FTZ)},
    {"lg2", "11", logarithm, {TYPE(F32)}, MOD(APPROX), MOD(FTZ)},
    {"tanh", "11", hyperbolic_tangent, {TYPES_NARROW_FLOAT}, MOD(APPROX), 0},
    {"rsqrt", "11", reciprocal_root, {TYPE(F32)}, MOD(APPROX), MOD(FTZ)},
    {"div", "111", divide, {TYPE(F32)}, MOD(APPROX), MOD(FTZ)},
    {"rcp", "11", coarse_reciprocal, {TYPE(F64)}, MOD(APPROX), MOD(FTZ)},
    {"rsqrt", "11", coarse_reciprocal_root, {TYPE(F64)}, MOD(APPROX), MOD(FTZ)},
    {0},
};
