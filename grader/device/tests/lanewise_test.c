// Every vector handler, in each instruction set that this processor has, against grader/device/alu.
#include "base/random.h"
#include "device/execute/handlers.h"
#include "device/execute/machine.h"
#include "device/execute/variant.h"

#include <criterion/criterion.h>

enum { ROUNDS = 400, SLOTS = 12 };

static const Slot source_slots[] = {2, 4, 6}, result_slots[] = {8, 10};

// Rounds take turns at kinds of values, so that whole warps stay on the handlers' quick paths.
static uint64_t random_operand(uint64_t *state, AluType type, int round) {
    static const uint64_t edges[] = {0,
                                     1,
                                     31,
                                     32,
                                     64,
                                     0x7f800000,
                                     0x7fc00000,
                                     0x7fffffff,
                                     0x80000000,
                                     0xffffffff,
                                     0x7ff0000000000000,
                                     1ull << 63,
                                     UINT64_MAX};
    uint64_t bits = random_next(state);
    if (round % 4 == 0)
        return bits % 2 ? edges[bits / 2 % COUNT_OF(edges)] : bits;
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {bits % 4096 + 1};
    double number = (double)(bits >> 40) / (round % 4 == 1 ? 2e5 : 4) - (round % 4 == 3 ? 100 : 0);
    if (round % 8 == 5)
        number = -number;
    if (type == ALU_F32)
        value.single = (float)number;
    else if (type == ALU_F64)
        value.wide = number;
    return value.bits;
}

static SlotKind kind_of(AluType type) {
    return type == ALU_PRED ? SLOT_PREDICATE : alu_type_bytes(type) == 8 ? SLOT_WIDE : SLOT_WORD;
}

static void compare(const char *opcode, OpHandler *handler, const AluOp *alu) {
    _Alignas(64) uint8_t registers[SLOTS * SLOT_BYTES] = {0};
    uint8_t kinds[SLOTS] = {0};
    Unset unset[SLOTS] = {0};
    OpSite site = {0};
    Program program = {.slot_kinds = {.items = kinds}, .sites = {.items = &site}};
    Launch launch = {.program = &program};
    Warp warp = {.registers = registers, .unset = unset, .launch = &launch};
    Op op = {.detail = alu};
    kinds[result_slots[0]] = kinds[result_slots[1]] = kind_of(alu->result_type);
    uint64_t state = 1, mask = alu_type_bytes(alu->result_type) == 2 ? 0xffff : UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < alu->source_count && i < (int)COUNT_OF(source_slots); i++) {
            kinds[op.in[i] = source_slots[i]] = kind_of(alu->source_types[i]);
            FOR_EACH_LANE (lane, ALL_LANES)
                lane_write(&warp, op.in[i], lane,
                           random_operand(&state, alu->source_types[i], round));
        }
        uint32_t lanes = round % 3 ? ALL_LANES : (uint32_t)random_next(&state) | 1;
        for (int i = 0; i < 2; i++) {
            op.out[0] = result_slots[i];
            (i ? handler : run_scalar)(&warp, &op, lanes);
        }
        FOR_EACH_LANE (lane, ALL_LANES) {
            uint64_t expected = lane_read(&warp, result_slots[0], lane);
            uint64_t actual = lane_read(&warp, result_slots[1], lane);
            if ((expected ^ actual) & mask)
                cr_assert_fail("%s of %lx gives %lx, not %lx", opcode,
                               lane_read(&warp, op.in[0], lane), actual, expected);
        }
    }
}

static void compare_all(const char *instruction_set) {
    setenv("CUDALAB_VECTORS", instruction_set, 1);
    Arena arena = {0};
    Map handlers = {0};
    variant_choose()->list_arithmetic(&arena, &handlers);
    int compared = 0;
    for (size_t i = 0; i < handlers.capacity; i++) {
        const MapEntry *entry = &handlers.entries[i];
        AluOp alu;
        if (!entry->name || starts_with(entry->name, "copy."))
            continue;
        cr_assert(alu_select(entry->name, &alu), "%s is no instruction", entry->name);
        compare(entry->name, (OpHandler *)(uintptr_t)entry->value, &alu);
        compared++;
    }
    cr_expect_gt(compared, 100);
}

Test(lanewise, portable) {
    compare_all("portable");
}

Test(lanewise, avx2) {
    compare_all("avx2");
}

Test(lanewise, best) {
    compare_all("");
}
