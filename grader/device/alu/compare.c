// Comparison, selection and classification.
#include "base/alloc.h"
#include "device/alu/formats.h"

#include <float.h>

static const struct {
    uint64_t modifiers;
    uint8_t outcomes;
} comparisons[] = {
    {MOD(EQ), ORDER_EQUAL},
    {MOD(NE), ORDER_LESS | ORDER_GREATER},
    {MOD(LT) | MOD(LO), ORDER_LESS},
    {MOD(LE) | MOD(LS), ORDER_LESS | ORDER_EQUAL},
    {MOD(GT) | MOD(HI), ORDER_GREATER},
    {MOD(GE) | MOD(HS), ORDER_GREATER | ORDER_EQUAL},
    {MOD(EQU), ORDER_NONE | ORDER_EQUAL},
    {MOD(NEU), ORDER_NONE | ORDER_LESS | ORDER_GREATER},
    {MOD(LTU), ORDER_NONE | ORDER_LESS},
    {MOD(LEU), ORDER_NONE | ORDER_LESS | ORDER_EQUAL},
    {MOD(GTU), ORDER_NONE | ORDER_GREATER},
    {MOD(GEU), ORDER_NONE | ORDER_GREATER | ORDER_EQUAL},
    {MOD(NUM), ORDER_LESS | ORDER_EQUAL | ORDER_GREATER},
    {MOD(NAN), ORDER_NONE},
};

#define INTEGER_TESTS (MOD_ORDERING | MOD(LO) | MOD(LS) | MOD(HI) | MOD(HS))
#define FLOAT_TESTS                                                                                \
    (MOD_ORDERING | MOD(EQU) | MOD(NEU) | MOD(LTU) | MOD(LEU) | MOD(GTU) | MOD(GEU) | MOD(NUM) |   \
     MOD(NAN))
#define COMBINERS (MOD(AND) | MOD(OR) | MOD(XOR))
#define CLASSES                                                                                    \
    (MOD(FINITE) | MOD(INFINITE) | MOD(NUMBER) | MOD(NOTANUMBER) | MOD(NORMAL) | MOD(SUBNORMAL))
#define INTEGERS (TYPES_BITS | TYPES_INTEGER)
#define FLOATS (TYPES_NARROW_FLOAT | TYPE(F64))
#define SELECTABLE (INTEGERS | TYPE(F32) | TYPE(F64))
#define SET_RESULTS (TYPES_INT32 | TYPE(U16) | TYPE(S16) | TYPES_NARROW_FLOAT)

uint8_t alu_comparison_outcomes(uint64_t modifiers) {
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (modifiers & comparisons[i].modifiers)
            return comparisons[i].outcomes;
    return 0;
}

static bool holds(const AluOp *op, const AluLane *lane, AluType type) {
    if (!(FLOATS >> type & 1))
        return op->outcomes & integer_order(source_value(op, lane, 0), source_value(op, lane, 1));
    double a = float_source(op, type, lane->source[0]), b = float_source(op, type, lane->source[1]);
    int order = a < b ? ORDER_LESS : a == b ? ORDER_EQUAL : a > b ? ORDER_GREATER : ORDER_NONE;
    return op->outcomes & order;
}

static bool combine(const AluOp *op, const AluLane *lane, bool truth) {
    if (!(op->modifiers & COMBINERS))
        return truth;
    bool other = lane->source[2] & 1;
    return HAS(op, AND) ? truth && other : HAS(op, OR) ? truth || other : truth != other;
}

static uint64_t set_predicates(const AluOp *op, AluLane *lane) {
    bool truth = holds(op, lane, op->type);
    lane->second_result = combine(op, lane, !truth);
    return combine(op, lane, truth);
}

static uint64_t set_value(const AluOp *op, AluLane *lane) {
    if (!combine(op, lane, holds(op, lane, op->second_type)))
        return 0;
    return FLOATS >> op->type & 1 ? narrow_result(op, op->type, 1) : result_bits(op, UINT64_MAX);
}

static uint64_t select_by_predicate(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, !(lane->source[2] & 1));
}

static uint64_t select_by_sign(const AluOp *op, AluLane *lane) {
    bool first = op->second_type == ALU_F32 ? float_source(op, ALU_F32, lane->source[2]) >= 0
                                            : source_value(op, lane, 2) >= 0;
    return source_bits(op, lane, !first);
}

static uint64_t test_class(const AluOp *op, AluLane *lane) {
    double magnitude = fabs(float_value(op->type, lane->source[0]));
    if (isnan(magnitude))
        return HAS(op, NOTANUMBER);
    if (isinf(magnitude))
        return HAS(op, NUMBER) || HAS(op, INFINITE);
    // PTX counts zero as normal.
    bool is_subnormal = magnitude > 0 && magnitude < (op->type == ALU_F32 ? FLT_MIN : DBL_MIN);
    return HAS(op, NUMBER) || HAS(op, FINITE) ||
           (is_subnormal ? HAS(op, SUBNORMAL) : HAS(op, NORMAL));
}

const AluForm alu_compare_forms[] = {
    {"setp", "p11", set_predicates, {INTEGERS}, INTEGER_TESTS, 0},
    {"setp", "p11p", set_predicates, {INTEGERS}, INTEGER_TESTS, COMBINERS},
    {"setp", "p11", set_predicates, {FLOATS}, FLOAT_TESTS, MOD(FTZ)},
    {"setp", "p11p", set_predicates, {FLOATS}, FLOAT_TESTS, MOD(FTZ) | COMBINERS},
    {"set", "122", set_value, {SET_RESULTS, INTEGERS}, INTEGER_TESTS, 0},
    {"set", "122p", set_value, {SET_RESULTS, INTEGERS}, INTEGER_TESTS, COMBINERS},
    {"set", "122", set_value, {SET_RESULTS, FLOATS}, FLOAT_TESTS, MOD(FTZ)},
    {"set", "122p", set_value, {SET_RESULTS, FLOATS}, FLOAT_TESTS, MOD(FTZ) | COMBINERS},
    {"selp", "111p", select_by_predicate, {SELECTABLE}, 0, 0},
    {"slct", "1112", select_by_sign, {SELECTABLE, TYPE(S32) | TYPE(F32)}, 0, MOD(FTZ)},
    {"testp", "p1", test_class, {TYPE(F32) | TYPE(F64)}, CLASSES, 0},
    {0},
};
