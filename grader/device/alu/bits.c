// Logic, shifts, bit fields and byte permutation.
#include "device/alu/forms.h"

#define NOT_FOUND UINT32_MAX

static uint64_t low_mask(uint32_t bits) {
    return bits >= 64 ? UINT64_MAX : (1ull << bits) - 1;
}

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

// A shift or width from 0 to 32, as .clamp or .wrap has it.
static uint32_t limited_count(const AluOp *op, uint64_t count) {
    return HAS(op, CLAMP) ? smaller((uint32_t)count, 32) : count & 31;
}

static uint64_t bitwise_and(const AluOp *op, AluLane *lane) {
    return result_bits(op, lane->source[0] & lane->source[1]);
}

static uint64_t bitwise_or(const AluOp *op, AluLane *lane) {
    return result_bits(op, lane->source[0] | lane->source[1]);
}

static uint64_t bitwise_xor(const AluOp *op, AluLane *lane) {
    return result_bits(op, lane->source[0] ^ lane->source[1]);
}

static uint64_t bitwise_not(const AluOp *op, AluLane *lane) {
    return result_bits(op, ~lane->source[0]);
}

static uint64_t logical_not(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, 0) == 0;
}

static uint64_t truth_table(const AluOp *op, AluLane *lane) {
    uint64_t a = lane->source[0], b = lane->source[1], c = lane->source[2], result = 0;
    for (int row = 0; row < 8; row++)
        if (lane->source[3] >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result_bits(op, result);
}

static uint64_t shift_left(const AluOp *op, AluLane *lane) {
    uint32_t count = (uint32_t)lane->source[1];
    return count >= 64 ? 0 : result_bits(op, lane->source[0] << count);
}

static uint64_t shift_right(const AluOp *op, AluLane *lane) {
    return (uint64_t)(source_value(op, lane, 0) >> smaller((uint32_t)lane->source[1], 64));
}

// b and a side by side, b in the upper half.
static uint64_t joined_sources(const AluLane *lane) {
    return lane->source[1] << 32 | (uint32_t)lane->source[0];
}

static uint64_t funnel_shift(const AluOp *op, AluLane *lane) {
    uint32_t count = limited_count(op, lane->source[2]);
    return (uint32_t)(joined_sources(lane) >> (HAS(op, LEFT) ? 32 - count : count));
}

static uint64_t count_ones(const AluOp *op, AluLane *lane) {
    return __builtin_popcountll(source_bits(op, lane, 0));
}

static int significant_bits(uint64_t bits) {
    return bits ? 64 - __builtin_clzll(bits) : 0;
}

static uint64_t count_leading_zeros(const AluOp *op, AluLane *lane) {
    return type_bits(op->type) - significant_bits(source_bits(op, lane, 0));
}

// The highest bit that differs from the sign.
static uint64_t find_highest_bit(const AluOp *op, AluLane *lane) {
    __int128 a = source_value(op, lane, 0);
    int length = significant_bits((uint64_t)(a < 0 ? ~a : a));
    if (length == 0)
        return NOT_FOUND;
    return HAS(op, SHIFTAMT) ? type_bits(op->type) - length : length - 1;
}

static uint64_t find_nth_set_bit(const AluOp *op, AluLane *lane) {
    uint32_t mask = (uint32_t)lane->source[0], base = (uint32_t)lane->source[1];
    int64_t offset = (int64_t)source_bits(op, lane, 2);
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : NOT_FOUND;
    int step = offset > 0 ? 1 : -1;
    for (uint32_t position = base; position < 32; position += step) {
        if (mask >> position & 1)
            offset -= step;
        if (offset == 0)
            return position;
    }
    return NOT_FOUND;
}

static uint64_t reverse_bits(const AluOp *op, AluLane *lane) {
    uint64_t bits = __builtin_bswap64(lane->source[0]);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return bits >> (64 - type_bits(op->type));
}

// The low `length` bits, extended by their own top bit if the type is signed.
static uint64_t extend_field(const AluOp *op, uint64_t bits, uint32_t length) {
    if (length == 0)
        return 0;
    uint64_t sign = type_is_signed(op->type) ? 1ull << (smaller(length, 64) - 1) : 0;
    return result_bits(op, ((bits & low_mask(length)) ^ sign) - sign);
}

// PTX reads a field's position and length from their low bytes; the 64-bit forms read all of them.
static uint32_t field_number(const AluOp *op, const AluLane *lane, int index) {
    return (uint32_t)lane->source[index] & (type_bits(op->type) == 64 ? UINT32_MAX : 0xff);
}

static uint64_t extract_field(const AluOp *op, AluLane *lane) {
    uint32_t position = field_number(op, lane, 1), length = field_number(op, lane, 2);
    return extend_field(op, (uint64_t)(source_value(op, lane, 0) >> smaller(position, 64)), length);
}

static uint64_t insert_field(const AluOp *op, AluLane *lane) {
    uint32_t position = field_number(op, lane, 2), length = field_number(op, lane, 3);
    if (position >= 64)
        return source_bits(op, lane, 1);
    uint64_t field = low_mask(length) << position;
    return result_bits(op, (lane->source[1] & ~field) | (lane->source[0] << position & field));
}

static uint64_t extend_low_bits(const AluOp *op, AluLane *lane) {
    return extend_field(op, lane->source[0], limited_count(op, lane->source[1]));
}

static uint64_t make_mask(const AluOp *op, AluLane *lane) {
    uint64_t ones = low_mask(limited_count(op, lane->source[1]));
    return (uint32_t)(ones << limited_count(op, lane->source[0]));
}

// Each nibble of `selectors` picks one of the eight bytes; its top bit spreads that byte's sign.
static uint64_t pick_bytes(const AluLane *lane, uint64_t selectors) {
    uint64_t bytes = joined_sources(lane), result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> (selectors & 7) * 8 & 0xff;
        if (selectors & 8)
            byte = byte & 0x80 ? 0xff : 0;
        result |= byte << i * 8;
    }
    return result;
}

static uint64_t permute(const AluOp *op, AluLane *lane) {
    (void)op;
    return pick_bytes(lane, lane->source[2]);
}

static uint64_t permute_by_mode(const AluOp *op, AluLane *lane) {
    // In the order of the modifiers.
    static const uint16_t selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, // f4e
        {0x5670, 0x6701, 0x7012, 0x0123}, // b4e
        {0x0000, 0x1111, 0x2222, 0x3333}, // rc8
        {0x3210, 0x3211, 0x3222, 0x3333}, // ecl
        {0x0000, 0x1110, 0x2210, 0x3210}, // ecr
        {0x1010, 0x3232, 0x1010, 0x3232}, // rc16
    };
    int mode = __builtin_ctzll(op->modifiers) - MODIFIER_F4E;
    return pick_bytes(lane, selectors[mode][lane->source[2] & 3]);
}

#define LOGICAL (TYPE(PRED) | TYPES_BITS)
#define WORDS (TYPE(B32) | TYPE(B64))
#define LIMITS (MOD(CLAMP) | MOD(WRAP))
#define PERMUTE_MODES (MOD(F4E) | MOD(B4E) | MOD(RC8) | MOD(ECL) | MOD(ECR) | MOD(RC16))

const AluForm alu_bit_forms[] = {
    {"and", "111", bitwise_and, {LOGICAL}, 0, 0},
    {"or", "111", bitwise_or, {LOGICAL}, 0, 0},
    {"xor", "111", bitwise_xor, {LOGICAL}, 0, 0},
    {"not", "11", bitwise_not, {LOGICAL}, 0, 0},
    {"cnot", "11", logical_not, {TYPES_BITS}, 0, 0},
    {"lop3", "1111u", truth_table, {TYPE(B32)}, 0, 0},
    {"shl", "11u", shift_left, {TYPES_BITS}, 0, 0},
    {"shr", "11u", shift_right, {TYPES_BITS | TYPES_INTEGER}, 0, 0},
    {"shf", "111u", funnel_shift, {TYPE(B32)}, MOD(LEFT) | MOD(RIGHT), LIMITS},
    {"popc", "u1", count_ones, {WORDS}, 0, 0},
    {"clz", "u1", count_leading_zeros, {WORDS}, 0, 0},
    {"bfind", "u1", find_highest_bit, {TYPES_INT32_64}, 0, MOD(SHIFTAMT)},
    {"fns", "11us", find_nth_set_bit, {TYPE(B32)}, 0, 0},
    {"brev", "11", reverse_bits, {WORDS}, 0, 0},
    {"bfe", "11uu", extract_field, {TYPES_INT32_64}, 0, 0},
    {"bfi", "111uu", insert_field, {WORDS}, 0, 0},
    {"szext", "11u", extend_low_bits, {TYPES_INT32}, LIMITS, 0},
    {"bmsk", "111", make_mask, {TYPE(B32)}, LIMITS, 0},
    {"prmt", "1111", permute, {TYPE(B32)}, 0, 0},
    {"prmt", "1111", permute_by_mode, {TYPE(B32)}, PERMUTE_MODES, 0},
    {0},
};
