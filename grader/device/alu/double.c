// Exact arithmetic in f64. Unlike the narrower formats, it passes on the payload of a NaN.
#include "device/alu/formats.h"

#include <fenv.h>

typedef double Arithmetic(double a, double b, double c);

// Directed rounding is rare in f64, so it can afford to switch the processor's mode and back.
static double evaluate_directed(Arithmetic *arithmetic, const double *sources, Rounding rounding) {
    volatile double a = sources[0], b = sources[1], c = sources[2];
    int previous = fegetround();
    fesetround(rounding == ROUND_UP     ? FE_UPWARD
               : rounding == ROUND_DOWN ? FE_DOWNWARD
                                        : FE_TOWARDZERO);
    volatile double result = arithmetic(a, b, c);
    fesetround(previous);
    return result;
}

// Among several NaNs the first wins. On a GPU that depends on how ptxas orders the operands.
static uint64_t propagated_nan(const AluOp *op, const AluLane *lane) {
    for (int i = 0; i < op->source_count; i++)
        if (isnan(f64_from_bits(lane->source[i])))
            return lane->source[i] | F64_QUIET_BIT;
    return F64_NAN;
}

static inline uint64_t evaluate(const AluOp *op, const AluLane *lane, Arithmetic *arithmetic) {
    double a = f64_from_bits(lane->source[0]), b = f64_from_bits(lane->source[1]),
           c = f64_from_bits(lane->source[2]);
    double result = op->rounding == ROUND_NEAREST_EVEN
                        ? arithmetic(a, b, c)
                        : evaluate_directed(arithmetic, (double[]){a, b, c}, op->rounding);
    return isnan(result) ? propagated_nan(op, lane) : f64_bits(result);
}

#define OPERATION(name, expression)                                                                \
    static double name##_value(double a, double b, double c) {                                     \
        (void)b, (void)c;                                                                          \
        return expression;                                                                         \
    }                                                                                              \
    static uint64_t name(const AluOp *op, AluLane *lane) {                                         \
        return evaluate(op, lane, name##_value);                                                   \
    }

static double smaller(double a, double b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

OPERATION(add, a + b)
OPERATION(subtract, a - b)
OPERATION(multiply, (a * b))
OPERATION(multiply_add, fma(a, b, c))
OPERATION(divide, a / b)
OPERATION(reciprocal, 1 / a)
OPERATION(square_root, sqrt(a))
OPERATION(reciprocal_root, 1 / sqrt(a))
OPERATION(negate, -a)
OPERATION(absolute, fabs(a))
OPERATION(minimum, smaller(a, b))
OPERATION(maximum, -smaller(-a, -b))

const AluForm alu_double_forms[] = {
    {"add", "111", add, {TYPE(F64)}, 0, MOD_ROUND},
    {"sub", "111", subtract, {TYPE(F64)}, 0, MOD_ROUND},
    {"mul", "111", multiply, {TYPE(F64)}, 0, MOD_ROUND},
    {"fma", "1111", multiply_add, {TYPE(F64)}, MOD_ROUND, 0},
    {"mad", "1111", multiply_add, {TYPE(F64)}, 0, MOD_ROUND},
    {"div", "111", divide, {TYPE(F64)}, MOD_ROUND, 0},
    {"rcp", "11", reciprocal, {TYPE(F64)}, MOD_ROUND, 0},
    {"sqrt", "11", square_root, {TYPE(F64)}, MOD_ROUND, 0},
    {"rsqrt", "11", reciprocal_root, {TYPE(F64)}, MOD(APPROX), 0},
    {"neg", "11", negate, {TYPE(F64)}, 0, 0},
    {"abs", "11", absolute, {TYPE(F64)}, 0, 0},
    {"min", "111", minimum, {TYPE(F64)}, 0, 0},
    {"max", "111", maximum, {TYPE(F64)}, 0, 0},
    {0},
};
