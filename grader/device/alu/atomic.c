// What atom and red store: the first source is the value that was in memory.
#include "base/text.h"
#include "device/alu/formats.h"

#include <stdio.h>

static uint64_t exchange(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, 1);
}

static uint64_t compare_and_swap(const AluOp *op, AluLane *lane) {
    return source_bits(op, lane, source_bits(op, lane, 0) == source_bits(op, lane, 1) ? 2 : 0);
}

static uint64_t increment(const AluOp *op, AluLane *lane) {
    uint64_t old = source_bits(op, lane, 0);
    return old >= source_bits(op, lane, 1) ? 0 : old + 1;
}

static uint64_t decrement(const AluOp *op, AluLane *lane) {
    uint64_t old = source_bits(op, lane, 0), limit = source_bits(op, lane, 1);
    return old == 0 || old > limit ? limit : old - 1;
}

// The adder beside global memory leaves a signalling NaN as it is.
static uint64_t add_global_f64(const AluOp *op, AluLane *lane) {
    for (int i = 1; i >= 0; i--)
        if (isnan(f64_from_bits(lane->source[i])))
            return lane->source[i];
    return op->element(op, lane);
}

static const struct {
    const char *name;
    uint32_t types;
    int source_count;
    AluFunction *compute; // NULL where it is the ordinary instruction of that name
} operations[] = {
    {"add", TYPES_INT32_64 | TYPES_NARROW_FLOAT | TYPE(F64), 2, NULL},
    {"min", TYPES_INT32_64, 2, NULL},
    {"max", TYPES_INT32_64, 2, NULL},
    {"and", TYPES_BITS, 2, NULL},
    {"or", TYPES_BITS, 2, NULL},
    {"xor", TYPES_BITS, 2, NULL},
    {"exch", TYPES_BITS, 2, exchange},
    {"cas", TYPES_BITS, 3, compare_and_swap},
    {"inc", TYPE(U32), 2, increment},
    {"dec", TYPE(U32), 2, decrement},
};

static bool select_ordinary(const char *operation, AluType type, bool in_global_memory, AluOp *op) {
    char opcode[32];
    snprintf(opcode, sizeof opcode, "%s%s.%s", operation,
             type == ALU_F32 && in_global_memory ? ".ftz" : "", alu_types[type].name);
    if (!alu_select(opcode, op))
        return false;
    if (type == ALU_F64 && in_global_memory) {
        op->element = op->compute;
        op->compute = add_global_f64;
    }
    return true;
}

bool alu_select_atomic(const char *operation, AluType type, bool in_global_memory, AluOp *op) {
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (!equal(operations[i].name, operation) || !(operations[i].types >> type & 1))
            continue;
        if (!operations[i].compute)
            return select_ordinary(operation, type, in_global_memory, op);
        *op = (AluOp){.compute = operations[i].compute,
                      .result_type = type,
                      .source_count = operations[i].source_count,
                      .source_types = {type, type, type}};
        return true;
    }
    return false;
}
