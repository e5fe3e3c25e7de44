// Exact arithmetic in f64. Unlike the narrower formats, it passes on the payload of a NaN.
#include "alu/formats.h"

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

// `precedence` lists the sources, as digits, in the order in which their NaNs win.
static uint64_t propagated_nan(const AluLane *lane, const char *precedence) {
    for (; *precedence; precedence++) {
        uint64_t bits = lane->source[*precedence - '0'];
        if (isnan(f64_from_bits(bits)))
            return bits | F64_QUIET_BIT;
    }
    return F64_NAN;
}

static inline uint64_t evaluate(const AluOp *op, const AluLane *lane, Arithmetic *arithmetic,
                                const char *precedence) {
    double sources[3] = {0};
    for (int i = 0; precedence[i]; i++)
        sources[i] = f64_from_bits(lane->source[i]);
    double result = op->rounding == ROUND_NEAREST_EVEN
                        ? arithmetic(sources[0], sources[1], sources[2])
                        : evaluate_directed(arithmetic, sources, op->rounding);
    return isnan(result) ? propagated_nan(lane, precedence) : f64_bits(result);
}

#define OPERATION(name, expression, precedence)                                                    \
    static double name##_value(double a, double b, double c) {                                     \
        (void)b, (void)c;                                                                          \
        return expression;                                                                         \
    }                                                                                              \
    static uint64_t name(const AluOp *op, AluLane *lane) {                                         \
        return evaluate(op, lane, name##_value, precedence);                                       \
    }

static double smaller(double a, double b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

OPERATION(add, a + b, "10")
OPERATION(subtract, a - b, "10")
OPERATION(multiply, (a * b), "10")
OPERATION(multiply_add, fma(a, b, c), "120")
OPERATION(divide, a / b, "01")
OPERATION(reciprocal, 1 / a, "0")
OPERATION(square_root, sqrt(a), "0")
OPERATION(reciprocal_root, 1 / sqrt(a), "0")
OPERATION(negate, -a, "0")
OPERATION(absolute, fabs(a), "0")
OPERATION(minimum, smaller(a, b), "10")
OPERATION(maximum, -smaller(-a, -b), "10")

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
