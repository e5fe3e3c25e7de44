// The video instructions, on whole registers: operands with selectors (a.b1) are not covered.
#include "device/alu/forms.h"

typedef int64_t Operation(const AluOp *op, int64_t a, int64_t b);

static int64_t sum(const AluOp *op, int64_t a, int64_t b) {
    (void)op;
    return a + b;
}

static int64_t difference(const AluOp *op, int64_t a, int64_t b) {
    (void)op;
    return a - b;
}

static int64_t distance(const AluOp *op, int64_t a, int64_t b) {
    (void)op;
    return a < b ? b - a : a - b;
}

static int64_t smaller(const AluOp *op, int64_t a, int64_t b) {
    (void)op;
    return a < b ? a : b;
}

static int64_t larger(const AluOp *op, int64_t a, int64_t b) {
    (void)op;
    return a > b ? a : b;
}

// Halves round away from zero.
static int64_t average(const AluOp *op, int64_t a, int64_t b) {
    (void)op;
    return (a + b + (a + b >= 0)) >> 1;
}

static int64_t comparison(const AluOp *op, int64_t a, int64_t b) {
    return (op->outcomes & integer_order(a, b)) != 0;
}

static int shift_count(const AluOp *op, int64_t count) {
    return (int)(HAS(op, CLAMP) ? smaller(op, count, 32) : count & 31);
}

// The intermediate result has 34 bits.
static int64_t shifted_left(const AluOp *op, int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a << shift_count(op, b) << 30) >> 30;
}

static int64_t shifted_right(const AluOp *op, int64_t a, int64_t b) {
    return a >> shift_count(op, b);
}

// One result, which .add, .min or .max then combines with c.
static inline uint64_t on_word(const AluOp *op, const AluLane *lane, Operation *operation) {
    int64_t value = operation(op, source_value(op, lane, 0), source_value(op, lane, 1));
    if (HAS(op, SAT))
        value = (int64_t)type_saturate(op->result_type, value);
    if (op->source_count == 3) {
        Operation *combine = HAS(op, ADD) ? sum : HAS(op, MIN) ? smaller : larger;
        value = combine(op, value, source_value(op, lane, 2));
    }
    return result_bits(op, (uint64_t)value);
}

static int64_t field_of(const AluOp *op, const AluLane *lane, int source, int shift, int bits) {
    int64_t sign = type_is_signed(op->source_types[source]) ? 1 << (bits - 1) : 0;
    return ((int64_t)(lane->source[source] >> shift & ((1u << bits) - 1)) ^ sign) - sign;
}

// One result for each field: packed side by side, or with .add all added to c.
static inline uint64_t on_fields(const AluOp *op, const AluLane *lane, Operation *operation,
                                 int bits) {
    uint64_t result = HAS(op, ADD) ? lane->source[2] : 0;
    for (int shift = 0; shift < 32; shift += bits) {
        int64_t a = field_of(op, lane, 0, shift, bits), b = field_of(op, lane, 1, shift, bits);
        int64_t value = operation(op, a, b);
        if (HAS(op, SAT))
            value = (int64_t)integer_saturate(value, bits, type_is_signed(op->result_type));
        result += HAS(op, ADD) ? (uint64_t)value : ((uint64_t)value & ((1u << bits) - 1)) << shift;
    }
    return result_bits(op, result);
}

#define ON_WORD(operation)                                                                         \
    static uint64_t operation##_1(const AluOp *op, AluLane *lane) {                                \
        return on_word(op, lane, operation);                                                       \
    }
#define ON_FIELDS(operation)                                                                       \
    static uint64_t operation##_2(const AluOp *op, AluLane *lane) {                                \
        return on_fields(op, lane, operation, 16);                                                 \
    }                                                                                              \
    static uint64_t operation##_4(const AluOp *op, AluLane *lane) {                                \
        return on_fields(op, lane, operation, 8);                                                  \
    }

ON_WORD(sum)
ON_WORD(difference)
ON_WORD(distance)
ON_WORD(smaller)
ON_WORD(larger)
ON_WORD(comparison)
ON_WORD(shifted_left)
ON_WORD(shifted_right)
ON_FIELDS(sum)
ON_FIELDS(difference)
ON_FIELDS(distance)
ON_FIELDS(smaller)
ON_FIELDS(larger)
ON_FIELDS(comparison)
ON_FIELDS(average)

// clang-format off
#define THREE_TYPES {TYPES_INT32, TYPES_INT32, TYPES_INT32}
#define TWO_TYPES {TYPES_INT32, TYPES_INT32}
#define SECOND_STEPS (MOD(ADD) | MOD(MIN) | MOD(MAX))
#define WORD_FORMS(name, operation, one_of)                                                        \
    {name, "123", operation##_1, THREE_TYPES, one_of, MOD(SAT)},                                   \
    {name, "1231", operation##_1, THREE_TYPES, one_of, MOD(SAT) | SECOND_STEPS}
#define FIELD_FORMS(name, operation)                                                               \
    {name "2", "1231", operation##_2, THREE_TYPES, 0, MOD(SAT) | MOD(ADD)},                        \
    {name "4", "1231", operation##_4, THREE_TYPES, 0, MOD(SAT) | MOD(ADD)}
// clang-format on

const AluForm alu_video_forms[] = {
    WORD_FORMS("vadd", sum, 0),
    WORD_FORMS("vsub", difference, 0),
    WORD_FORMS("vabsdiff", distance, 0),
    WORD_FORMS("vmin", smaller, 0),
    WORD_FORMS("vmax", larger, 0),
    WORD_FORMS("vshl", shifted_left, MOD(CLAMP) | MOD(WRAP)),
    WORD_FORMS("vshr", shifted_right, MOD(CLAMP) | MOD(WRAP)),
    FIELD_FORMS("vadd", sum),
    FIELD_FORMS("vsub", difference),
    FIELD_FORMS("vabsdiff", distance),
    FIELD_FORMS("vmin", smaller),
    FIELD_FORMS("vmax", larger),
    FIELD_FORMS("vavrg", average),
    {"vset", "u12", comparison_1, TWO_TYPES, MOD_ORDERING, 0},
    {"vset", "u12u", comparison_1, TWO_TYPES, MOD_ORDERING, SECOND_STEPS},
    {"vset2", "u12u", comparison_2, TWO_TYPES, MOD_ORDERING, MOD(ADD)},
    {"vset4", "u12u", comparison_4, TWO_TYPES, MOD_ORDERING, MOD(ADD)},
    {0},
};
