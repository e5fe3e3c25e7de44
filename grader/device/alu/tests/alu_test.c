// Cases that explain themselves. tests/conformance sweeps every instruction against a GPU's record.
#include "base/alloc.h"
#include "base/random.h"
#include "device/alu/alu.h"
#include "device/alu/formats.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <inttypes.h>

#define ALL_ONES UINT64_MAX
#define ONE 0x3f800000
#define ONE_F64 0x3ff0000000000000

typedef struct {
    const char *opcode;
    uint64_t sources[ALU_MAX_SOURCES], expected;
} Case;

static AluOp selected(const char *opcode) {
    AluOp op;
    cr_assert(alu_select(opcode, &op), "%s is unknown", opcode);
    return op;
}

static uint64_t compute(const AluOp *op, uint64_t a, uint64_t b, uint64_t c) {
    return op->compute(op, &(AluLane){.source = {a, b, c}});
}

// Sets the bits that lie beyond each source's type, which must not matter.
static void expect_cases(const Case *cases, size_t count) {
    for (const Case *test = cases; test < cases + count; test++) {
        AluOp op = selected(test->opcode);
        AluLane lane = {0};
        for (int i = 0; i < op.source_count; i++) {
            uint64_t beyond =
                op.source_types[i] == ALU_PRED ? 0 : ~alu_types[op.source_types[i]].mask;
            lane.source[i] = (test->sources[i] & ~beyond) | (0xa5a5a5a5a5a5a5a5 & beyond);
        }
        uint64_t actual = op.compute(&op, &lane);
        cr_expect_eq(actual, test->expected, "%s gives %" PRIx64 ", not %" PRIx64, test->opcode,
                     actual, test->expected);
    }
}

#define EXPECT_CASES(...)                                                                          \
    static const Case cases[] = {__VA_ARGS__};                                                     \
    expect_cases(cases, COUNT_OF(cases))

Test(alu, describes_operands) {
    AluOp op = selected("mad.wide.s16");
    cr_expect(op.result_type == ALU_S32 && op.source_count == 3 && !op.uses_carry);
    cr_expect(op.source_types[1] == ALU_S16 && op.source_types[2] == ALU_S32);
    cr_expect_eq(selected("setp.lt.f32").source_count, 2);
    cr_expect_eq(selected("setp.lt.and.f32").source_types[2], ALU_PRED);
    cr_expect_eq(selected("shl.b64").source_types[1], ALU_U32);
    cr_expect(selected("addc.u32").uses_carry);
}

Test(alu, refuses_what_it_does_not_compute) {
    static const char *const opcodes[] = {
        "",
        ".",
        "add",
        "add.",
        "add.b32",
        "add.s32.s32",
        "add.ftz.s32",
        "mul.s32",
        "mul.hi.lo.s32",
        "mul.wide.s64",
        "setp.s32",
        "setp.ltu.s32",
        "cvt.s32.f32",
        "cvt.rn.e4m3x2.f32",
        "cvt.u4.s32",
        "sin.f32",
        "mov.b32",
        "ld.global.f32",
        "vadd.u32.u32.u32.u32",
        "add.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.rn.f32"};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        cr_expect_not(alu_select(opcodes[i], &(AluOp){0}), "%s", opcodes[i]);
}

Test(alu, integers) {
    EXPECT_CASES({"add.s16", {0x7fff, 1}, -0x8000}, {"add.u16", {0xffff, 2}, 1},
                 {"add.sat.s32", {INT32_MAX, 5}, INT32_MAX}, {"mul.hi.s64", {-2, 3}, ALL_ONES},
                 {"mul.hi.u64", {-2, 3}, 2}, {"mad.wide.s32", {-2, 1 << 30, 1}, INT32_MIN + 1},
                 {"mul24.lo.s32", {0xffffff, 5}, -5}, {"sad.u32", {3, 10, 100}, 107},
                 {"div.s32", {-7, 2}, -3}, {"rem.s32", {-7, 2}, -1},
                 {"div.u32", {7, 0}, UINT32_MAX}, {"rem.s64", {7, 0}, ALL_ONES},
                 {"div.s64", {INT64_MIN, -1}, INT64_MIN}, {"abs.s32", {INT32_MIN}, INT32_MIN},
                 {"min.u32", {-1, 4}, 4}, {"dp4a.s32.u32", {0x01ff02fe, 0xff010203, 10}, 262},
                 {"vabsdiff4.u32.u32.u32.add", {0x00ff1005, 0xff000107, 1}, 528},
                 {"vadd2.s32.s32.s32.sat", {0x7fff0001, 0x0001ffff}, 0x7fff0000});
}

Test(alu, carries_and_borrows_chain) {
    AluOp low = selected("sub.cc.u32"), high = selected("subc.u32");
    AluLane lane = {.source = {0, 1}};
    cr_expect_eq(low.compute(&low, &lane), UINT32_MAX);
    lane.source[0] = 5, lane.source[1] = 0;
    cr_expect_eq(high.compute(&high, &lane), 4);

    low = selected("add.cc.u64"), high = selected("addc.u64");
    lane = (AluLane){.source = {ALL_ONES, 3}};
    cr_expect_eq(low.compute(&low, &lane), 2);
    lane.source[0] = 5, lane.source[1] = 0;
    cr_expect_eq(high.compute(&high, &lane), 6);
}

Test(alu, bits) {
    EXPECT_CASES({"shl.b32", {1, 32}, 0}, {"shr.s16", {0x8000, 99}, ALL_ONES},
                 {"shf.r.clamp.b32", {1, 2, 40}, 2}, {"shf.l.wrap.b32", {1u << 31, 2, 33}, 5},
                 {"clz.b64", {0}, 64}, {"bfind.s32", {-1}, UINT32_MAX},
                 {"brev.b32", {3}, 0xc0000000}, {"bfe.s32", {0xf0, 4, 4}, ALL_ONES},
                 {"bfi.b32", {5, -1, 28, 8}, 0x5fffffff}, {"fns.b32", {0xf0, 7, -3}, 5},
                 {"bmsk.clamp.b32", {4, 99}, 0xfffffff0},
                 {"prmt.b32", {0x80020100, 0x07060504, 0xb714}, 0xff070104},
                 {"lop3.b32", {0xf0, 0xcc, 0xaa, 0xca}, 0xca}, {"not.pred", {1}, 0});
}

Test(alu, comparisons) {
    EXPECT_CASES({"setp.lt.s32", {-1, 0}, 1}, {"setp.lt.u32", {-1, 0}, 0},
                 {"setp.ne.f32", {F32_NAN, ONE}, 0}, {"setp.neu.f32", {F32_NAN, ONE}, 1},
                 {"setp.eq.ftz.f32", {1, 0}, 1}, {"setp.eq.xor.b16", {7, 7, 1}, 0},
                 {"set.lt.f32.s32", {1, 2}, ONE},
                 {"set.lt.u32.f16x2", {0x3c000000, 0x3c00}, 0xffff}, {"selp.s16", {-2, 3, 1}, -2},
                 {"slct.u32.f32", {1, 2, 1u << 31}, 1}, {"testp.subnormal.f64", {1}, 1});
    AluOp op = selected("setp.gt.and.s32");
    AluLane lane = {.source = {1, 2, 1}};
    cr_expect_eq(op.compute(&op, &lane), 0);
    cr_expect(lane.second_result);
}

Test(alu, floats) {
    EXPECT_CASES({"add.f32", {0xffc00123, ONE}, F32_NAN}, {"sub.rm.f32", {ONE, ONE}, 1u << 31},
                 {"add.rp.f32", {ONE, 1}, ONE + 1}, {"add.rp.ftz.f32", {ONE, 1}, ONE},
                 {"mul.f32", {ONE - 1, 0x800000}, 0x800000},
                 {"mul.ftz.f32", {ONE - 1, 0x800000}, 0}, {"mul.sat.f32", {F32_NAN, ONE}, 0},
                 {"min.f32", {0, 1u << 31}, 1u << 31}, {"max.f32", {F32_NAN, ONE}, ONE},
                 {"max.NaN.f32", {F32_NAN, ONE}, F32_NAN},
                 {"add.f64", {0x7ff0000000000001, ONE_F64}, 0x7ff8000000000001},
                 {"sqrt.rn.f64", {ONE_F64 | F64_SIGN}, F64_NAN},
                 {"add.f16x2", {0x7bff3c00, 0x7bff3c00}, 0x7c004000},
                 {"fma.rn.relu.bf16", {0x3f80, 0xc000, 0x3f80}, 0});
}

Test(alu, conversions) {
    EXPECT_CASES({"cvt.s8.u32", {0x180}, -128}, {"cvt.sat.u8.s32", {-5}, 0},
                 {"cvt.rni.s32.f32", {0x40200000}, 2}, {"cvt.rzi.u64.f32", {0x7f800000}, ALL_ONES},
                 {"cvt.rzi.s32.f32", {F32_NAN}, 0}, {"cvt.rzi.s32.f64", {F64_NAN}, INT32_MIN},
                 {"cvt.rn.f32.u64", {0x8000008000000001}, 0x5f000001},
                 {"cvt.rz.f64.u64", {ALL_ONES}, 0x43efffffffffffff},
                 {"cvt.rz.f16.f32", {0x7f7fffff}, 0x7bff},
                 {"cvt.rn.bf16x2.f32", {ONE, ONE + 0x8001}, 0x3f803f81},
                 {"cvt.rna.tf32.f32", {ONE + 0x1000}, ONE + 0x2000},
                 {"cvt.pack.sat.s4.s32.b32", {100, -100, 0xab}, 0xab78});
}

Test(alu, every_half_survives_a_round_trip) {
    AluOp widen = selected("cvt.f32.f16"), narrow = selected("cvt.rn.f16.f32");
    for (uint64_t bits = 0; bits <= 0xffff; bits++) {
        uint64_t expected = (bits & 0x7fff) > 0x7c00 ? HALF_NAN : bits;
        if (compute(&narrow, compute(&widen, bits, 0, 0), 0, 0) != expected)
            cr_assert_fail("%" PRIx64, bits);
    }
}

static uint32_t processor_fma(const uint32_t *bits, int mode) {
    volatile float a = f32_from_bits(bits[0]), b = f32_from_bits(bits[1]),
                   c = f32_from_bits(bits[2]);
    fesetround(mode);
    volatile float result = fmaf(a, b, c);
    fesetround(FE_TONEAREST);
    return isnan(result) ? F32_NAN : f32_bits(result);
}

Test(alu, fma_rounds_as_the_processor_does_in_each_mode) {
    static const char *const opcodes[] = {"fma.rn.f32", "fma.rz.f32", "fma.rm.f32", "fma.rp.f32"};
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    uint64_t random = 1;
    for (int mode = 0; mode < 4; mode++) {
        AluOp op = selected(opcodes[mode]);
        for (int i = 0; i < 200000; i++) {
            uint32_t bits[3];
            for (int k = 0; k < 3; k++)
                bits[k] = (uint32_t)random_next(&random) & (i % 2 ? UINT32_MAX : 0xfff80003);
            if (compute(&op, bits[0], bits[1], bits[2]) != processor_fma(bits, modes[mode]))
                cr_assert_fail("%s %x %x %x", opcodes[mode], bits[0], bits[1], bits[2]);
        }
    }
}

Test(alu, directed_doubles_restore_the_rounding_mode) {
    AluOp op = selected("add.rp.f64");
    cr_expect_eq(compute(&op, ONE_F64, 1, 0), ONE_F64 + 1);
    cr_expect_eq(fegetround(), FE_TONEAREST);
}

Test(alu, approximations_are_within_their_documented_error) {
    static const struct {
        const char *opcode;
        double (*exact)(double);
        double lowest, highest, relative, absolute;
    } functions[] = {
        {"ex2.approx.f32", exp2, -126, 127, 0x1p-22, 0},
        {"lg2.approx.f32", log2, 1e-3, 100, 0x1p-22, 0},
        {"sin.approx.f32", sin, -M_PI, M_PI, 0, 0x1p-21},
        {"cos.approx.f32", cos, -M_PI, M_PI, 0, 0x1p-21},
        {"tanh.approx.f32", tanh, -12, 12, 0x1p-11, 0},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        AluOp op = selected(functions[i].opcode);
        for (int step = 0; step <= 100000; step++) {
            float x =
                functions[i].lowest + (functions[i].highest - functions[i].lowest) * step / 1e5;
            double exact = functions[i].exact(x);
            double error = fabs(f32_from_bits(compute(&op, f32_bits(x), 0, 0)) - exact);
            if (!(error <= functions[i].relative * fabs(exact) + functions[i].absolute))
                cr_assert_fail("%s of %g is off by %g", functions[i].opcode, x, error);
        }
    }
}

static uint64_t atomic(const char *operation, AluType type, bool in_global_memory,
                       const uint64_t *sources) {
    AluOp op;
    cr_assert(alu_select_atomic(operation, type, in_global_memory, &op));
    return compute(&op, sources[0], sources[1], sources[2]);
}

Test(alu, atomics) {
    cr_expect_eq(atomic("inc", ALU_U32, true, (uint64_t[3]){5, 5}), 0);
    cr_expect_eq(atomic("dec", ALU_U32, true, (uint64_t[3]){0, 5}), 5);
    cr_expect_eq(atomic("cas", ALU_B16, true, (uint64_t[3]){0x10007, 7, 9}), 9);
    cr_expect_eq(atomic("cas", ALU_B32, true, (uint64_t[3]){0x10007, 7, 9}), 0x10007);
    cr_expect_eq(atomic("add", ALU_F32, true, (uint64_t[3]){1, 1}), 0);
    cr_expect_eq(atomic("add", ALU_F32, false, (uint64_t[3]){1, 1}), 2);
    cr_expect_not(alu_select_atomic("mul", ALU_U32, true, &(AluOp){0}));
    cr_expect_not(alu_select_atomic("inc", ALU_F32, true, &(AluOp){0}));
}
