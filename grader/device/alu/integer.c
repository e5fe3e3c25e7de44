// Integer arithmetic.
#include "device/alu/forms.h"

static uint64_t add(const AluOp *op, AluLane *lane) {
    return result_bits(op, lane->source[0] + lane->source[1]);
}

static uint64_t subtract(const AluOp *op, AluLane *lane) {
    return result_bits(op, lane->source[0] - lane->source[1]);
}

static uint64_t add_saturating(const AluOp *op, AluLane *lane) {
    return type_saturate(ALU_S32, source_value(op, lane, 0) + source_value(op, lane, 1));
}

static uint64_t subtract_saturating(const AluOp *op, AluLane *lane) {
    return type_saturate(ALU_S32, source_value(op, lane, 0) - source_value(op, lane, 1));
}

// The half of a * b that .lo or .hi chooses, or all of it for .wide.
static uint64_t product(const AluOp *op, const AluLane *lane) {
    if (!HAS(op, HI))
        return source_bits(op, lane, 0) * source_bits(op, lane, 1);
    unsigned __int128 a = source_value(op, lane, 0), b = source_value(op, lane, 1);
    return (uint64_t)(a * b >> type_bits(op->type));
}

static uint64_t product_24(const AluOp *op, const AluLane *lane) {
    int64_t sign = type_is_signed(op->type) ? 0x800000 : 0;
    int64_t a = ((int64_t)(lane->source[0] & 0xffffff) ^ sign) - sign;
    int64_t b = ((int64_t)(lane->source[1] & 0xffffff) ^ sign) - sign;
    return (uint64_t)(a * b >> (HAS(op, HI) ? 16 : 0));
}

static uint64_t accumulate(const AluOp *op, const AluLane *lane, uint64_t term) {
    if (HAS(op, SAT))
        return type_saturate(ALU_S32, type_value(ALU_S32, term) + source_value(op, lane, 2));
    return result_bits(op, term + lane->source[2]);
}

static uint64_t multiply(const AluOp *op, AluLane *lane) {
    return result_bits(op, product(op, lane));
}

static uint64_t multiply_add(const AluOp *op, AluLane *lane) {
    return accumulate(op, lane, product(op, lane));
}

static uint64_t multiply_24(const AluOp *op, AluLane *lane) {
    return result_bits(op, product_24(op, lane));
}

static uint64_t multiply_add_24(const AluOp *op, AluLane *lane) {
    return accumulate(op, lane, product_24(op, lane));
}

static uint64_t sum_with_carry(const AluOp *op, AluLane *lane, uint64_t a, uint64_t b, bool carry) {
    uint64_t mask = alu_types[op->type].mask;
    unsigned __int128 sum = (unsigned __int128)(a & mask) + (b & mask) + carry;
    if (HAS(op, CC))
        lane->carry = sum > mask;
    return result_bits(op, (uint64_t)sum);
}

static uint64_t add_carry_out(const AluOp *op, AluLane *lane) {
    return sum_with_carry(op, lane, lane->source[0], lane->source[1], false);
}

static uint64_t add_carry_in(const AluOp *op, AluLane *lane) {
    return sum_with_carry(op, lane, lane->source[0], lane->source[1], lane->carry);
}

// The hardware subtracts by adding the complement, so its flag is set when there is no borrow.
static uint64_t subtract_carry_out(const AluOp *op, AluLane *lane) {
    return sum_with_carry(op, lane, lane->source[0], ~lane->source[1], true);
}

static uint64_t subtract_carry_in(const AluOp *op, AluLane *lane) {
    return sum_with_carry(op, lane, lane->source[0], ~lane->source[1], lane->carry);
}

static uint64_t multiply_add_carry_out(const AluOp *op, AluLane *lane) {
    return sum_with_carry(op, lane, product(op, lane), lane->source[2], false);
}

static uint64_t multiply_add_carry_in(const AluOp *op, AluLane *lane) {
    return sum_with_carry(op, lane, product(op, lane), lane->source[2], lane->carry);
}

static uint64_t add_absolute_difference(const AluOp *op, AluLane *lane) {
    __int128 difference = source_value(op, lane, 0) - source_value(op, lane, 1);
    return accumulate(op, lane, (uint64_t)(difference < 0 ? -difference : difference));
}

// PTX leaves division by zero to the machine, which gives all ones.
static uint64_t divide(const AluOp *op, AluLane *lane) {
    uint64_t a = source_bits(op, lane, 0), b = source_bits(op, lane, 1);
    if (b == 0)
        return result_bits(op, UINT64_MAX);
    if (!type_is_signed(op->type))
        return a / b;
    return result_bits(op, b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b));
}

static uint64_t modulo(const AluOp *op, AluLane *lane) {
    uint64_t a = source_bits(op, lane, 0), b = source_bits(op, lane, 1);
    if (b == 0)
        return result_bits(op, UINT64_MAX);
    if (!type_is_signed(op->type))
        return a % b;
    return b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
}

static uint64_t negate(const AluOp *op, AluLane *lane) {
    return result_bits(op, -lane->source[0]);
}

static uint64_t absolute(const AluOp *op, AluLane *lane) {
    uint64_t a = source_bits(op, lane, 0);
    return result_bits(op, (int64_t)a < 0 ? -a : a);
}

static uint64_t minimum(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, source_value(op, lane, 1) < source_value(op, lane, 0));
}

static uint64_t maximum(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, source_value(op, lane, 1) > source_value(op, lane, 0));
}

// Multiplies the `count` fields of a with as many bytes of b, and adds the products to c.
static uint64_t dot_product(const AluOp *op, const AluLane *lane, int count, uint64_t b) {
    bool a_signed = type_is_signed(op->type), b_signed = type_is_signed(op->second_type);
    AluType a_field = count == 4 ? (a_signed ? ALU_S8 : ALU_U8) : (a_signed ? ALU_S16 : ALU_U16);
    uint64_t sum = lane->source[2];
    for (int i = 0; i < count; i++)
        sum += type_extend(a_field, lane->source[0] >> i * type_bits(a_field)) *
               type_extend(b_signed ? ALU_S8 : ALU_U8, b >> i * 8);
    return result_bits(op, sum);
}

static uint64_t dot_product_4(const AluOp *op, AluLane *lane) {
    return dot_product(op, lane, 4, lane->source[1]);
}

static uint64_t dot_product_2(const AluOp *op, AluLane *lane) {
    return dot_product(op, lane, 2, lane->source[1] >> (HAS(op, HI) ? 16 : 0));
}

#define HALVES (MOD(HI) | MOD(LO))
#define WIDENABLE (TYPE(U16) | TYPE(S16) | TYPES_INT32)

const AluForm alu_integer_forms[] = {
    {"add", "111", add, {TYPES_INTEGER}, 0, 0},
    {"sub", "111", subtract, {TYPES_INTEGER}, 0, 0},
    {"add", "111", add_saturating, {TYPE(S32)}, MOD(SAT), 0},
    {"sub", "111", subtract_saturating, {TYPE(S32)}, MOD(SAT), 0},
    {"mul", "111", multiply, {TYPES_INTEGER}, HALVES, 0},
    {"mul", "w11", multiply, {WIDENABLE}, MOD(WIDE), 0},
    {"mad", "1111", multiply_add, {TYPES_INTEGER}, HALVES, 0},
    {"mad", "1111", multiply_add, {TYPE(S32)}, MOD(HI), MOD(SAT)},
    {"mad", "w11w", multiply_add, {WIDENABLE}, MOD(WIDE), 0},
    {"mul24", "111", multiply_24, {TYPES_INT32}, HALVES, 0},
    {"mad24", "1111", multiply_add_24, {TYPES_INT32}, HALVES, 0},
    {"mad24", "1111", multiply_add_24, {TYPE(S32)}, MOD(HI), MOD(SAT)},
    {"add", "111", add_carry_out, {TYPES_INT32_64}, MOD(CC), 0},
    {"addc", "111", add_carry_in, {TYPES_INT32_64}, 0, MOD(CC)},
    {"sub", "111", subtract_carry_out, {TYPES_INT32_64}, MOD(CC), 0},
    {"subc", "111", subtract_carry_in, {TYPES_INT32_64}, 0, MOD(CC)},
    {"mad", "1111", multiply_add_carry_out, {TYPES_INT32_64}, MOD(CC), HALVES},
    {"madc", "1111", multiply_add_carry_in, {TYPES_INT32_64}, 0, HALVES | MOD(CC)},
    {"sad", "1111", add_absolute_difference, {TYPES_INTEGER}, 0, 0},
    {"div", "111", divide, {TYPES_INTEGER}, 0, 0},
    {"rem", "111", modulo, {TYPES_INTEGER}, 0, 0},
    {"neg", "11", negate, {TYPES_SIGNED}, 0, 0},
    {"abs", "11", absolute, {TYPES_SIGNED}, 0, 0},
    {"min", "111", minimum, {TYPES_INTEGER}, 0, 0},
    {"max", "111", maximum, {TYPES_INTEGER}, 0, 0},
    {"dp4a", "u12u", dot_product_4, {TYPE(U32), TYPE(U32)}, 0, 0},
    {"dp4a", "s12s", dot_product_4, {TYPES_INT32, TYPES_INT32}, 0, 0},
    {"dp2a", "u12u", dot_product_2, {TYPE(U32), TYPE(U32)}, HALVES, 0},
    {"dp2a", "s12s", dot_product_2, {TYPES_INT32, TYPES_INT32}, HALVES, 0},
    {0},
};
