// The exact instructions that instructions.cu sweeps. Its INSTRUCTION(name, PTX, result, a, b, c,
// d) takes the kinds of operands.h; in the PTX, %0 is the result and %1 to %4 are a to d.
#pragma once

// clang-format off

// ---- Shapes ----

#define OP1(op, R, A) INSTRUCTION(op, op " %0, %1;", R, A, none, none, none)
#define OP2(op, R, A, B) INSTRUCTION(op, op " %0, %1, %2;", R, A, B, none, none)
#define OP3(op, R, A, B, C) INSTRUCTION(op, op " %0, %1, %2, %3;", R, A, B, C, none)
#define UNARY(op, T) OP1(op, T, T)
#define BINARY(op, T) OP2(op, T, T, T)
#define TERNARY(op, T) OP3(op, T, T, T, T)

// Here c is the predicate of d; the result holds p, and q in the next bit.
#define WITH_PREDICATES(op, operands, R, A, B, after)                                              \
    INSTRUCTION(op, "{ .reg .pred p, q, c; .reg .b32 t; setp.ne.u32 c, %4, 0; mov.pred q, 0; "     \
                op " " operands "; " after " }", R, A, B, none, pred)
#define READ_PREDICATES "selp.b32 %0, 1, 0, p; selp.b32 t, 2, 0, q; or.b32 %0, %0, t;"
#define TEST(op, operands, T) WITH_PREDICATES(op, operands, i32, T, T, READ_PREDICATES)
#define CHOOSE(op, R, T) WITH_PREDICATES(op, "%0, %1, %2, c", R, T, T, "")

// The carry comes in from d; one line has the result and another the carry out.
#define SET_CARRY "{ .reg .b32 t; add.cc.u32 t, %4, 0xffffffff; "
#define CARRY(op, operands, T, bits)                                                               \
    INSTRUCTION(op, SET_CARRY op " %0, " operands "; }", T, T, T, T, pred)                         \
    INSTRUCTION(op " carry", SET_CARRY ".reg .b" bits " r; " op " r, " operands                    \
                "; addc.u32 %0, 0, 0; }", i32, T, T, T, pred)

// The result is what the operation leaves in memory that held a. %5 and %6 point to such memory.
#define ATOMIC_IN(space, address, op, operands, T, bits)                                           \
    INSTRUCTION("atom." space "." op, "{ .reg .b" bits " old; st." space ".b" bits " [" address    \
                "], %1; atom." space "." op " old, [" address "], " operands "; ld.volatile."      \
                space ".b" bits " %0, [" address "]; }", T, T, T, T, none)
#define ATOMIC(op, operands, T, bits)                                                              \
    ATOMIC_IN("global", "%5", op, operands, T, bits) ATOMIC_IN("shared", "%6", op, operands, T, bits)

// ---- Variants ----

#define EACH_SIGN(X, op, bits, ...) X(op ".u" bits, __VA_ARGS__) X(op ".s" bits, __VA_ARGS__)
#define EACH_INTEGER(X, op)                                                                        \
    EACH_SIGN(X, op, "16", i16) EACH_SIGN(X, op, "32", i32) EACH_SIGN(X, op, "64", i64)
#define EACH_SIGNED(X, op) X(op ".s16", i16) X(op ".s32", i32) X(op ".s64", i64)
#define EACH_BITS(X, op) X(op ".b16", i16) X(op ".b32", i32) X(op ".b64", i64)
#define EACH_ROUNDING(X, op, rest, ...)                                                            \
    X(op ".rn" rest, __VA_ARGS__) X(op ".rz" rest, __VA_ARGS__)                                    \
    X(op ".rm" rest, __VA_ARGS__) X(op ".rp" rest, __VA_ARGS__)
#define EACH_INTEGER_ROUNDING(rest, R, A)                                                          \
    OP1("cvt.rni" rest, R, A) OP1("cvt.rzi" rest, R, A)                                            \
    OP1("cvt.rmi" rest, R, A) OP1("cvt.rpi" rest, R, A)
#define EACH_F16(X, op) X(op ".f16", f16) X(op ".f16x2", f16x2)
#define EACH_BF16(X, op) X(op ".bf16", bf16) X(op ".bf16x2", bf16x2)

// ---- Families ----

#define CARRIES(type, T, bits)                                                                     \
    CARRY("add.cc" type, "%1, %2", T, bits) CARRY("addc.cc" type, "%1, %2", T, bits)               \
    CARRY("sub.cc" type, "%1, %2", T, bits) CARRY("subc.cc" type, "%1, %2", T, bits)               \
    CARRY("addc" type, "%1, %2", T, bits) CARRY("subc" type, "%1, %2", T, bits)                    \
    CARRY("mad.lo.cc" type, "%1, %2, %3", T, bits) CARRY("mad.hi.cc" type, "%1, %2, %3", T, bits)  \
    CARRY("madc.lo.cc" type, "%1, %2, %3", T, bits) CARRY("madc.hi" type, "%1, %2, %3", T, bits)
#define DOT_PRODUCTS(op) EACH_SIGN(TERNARY, op ".u32", "32", i32) EACH_SIGN(TERNARY, op ".s32", "32", i32)

#define INTEGER_ARITHMETIC                                                                         \
    EACH_INTEGER(BINARY, "add") EACH_INTEGER(BINARY, "sub")                                        \
    EACH_INTEGER(BINARY, "mul.lo") EACH_INTEGER(BINARY, "mul.hi")                                  \
    EACH_INTEGER(TERNARY, "mad.lo") EACH_INTEGER(TERNARY, "mad.hi") EACH_INTEGER(TERNARY, "sad")   \
    EACH_INTEGER(BINARY, "div") EACH_INTEGER(BINARY, "rem")                                        \
    EACH_INTEGER(BINARY, "min") EACH_INTEGER(BINARY, "max")                                        \
    EACH_SIGNED(UNARY, "abs") EACH_SIGNED(UNARY, "neg")                                            \
    BINARY("add.sat.s32", i32) BINARY("sub.sat.s32", i32) TERNARY("mad.hi.sat.s32", i32)           \
    EACH_SIGN(OP2, "mul.wide", "16", i32, i16, i16) EACH_SIGN(OP2, "mul.wide", "32", i64, i32, i32)\
    EACH_SIGN(OP3, "mad.wide", "16", i32, i16, i16, i32)                                           \
    EACH_SIGN(OP3, "mad.wide", "32", i64, i32, i32, i64)                                           \
    EACH_SIGN(BINARY, "mul24.lo", "32", i32) EACH_SIGN(BINARY, "mul24.hi", "32", i32)              \
    EACH_SIGN(TERNARY, "mad24.lo", "32", i32) EACH_SIGN(TERNARY, "mad24.hi", "32", i32)            \
    TERNARY("mad24.hi.sat.s32", i32)                                                               \
    DOT_PRODUCTS("dp4a") DOT_PRODUCTS("dp2a.lo") DOT_PRODUCTS("dp2a.hi")                           \
    CARRIES(".u32", i32, "32") CARRIES(".s32", i32, "32") CARRIES(".u64", i64, "64")

#define SHIFT(op, T) OP2(op, T, T, count)
#define FUNNEL(op) OP3(op, i32, i32, i32, count)
#define LOGIC(op, operands)                                                                        \
    INSTRUCTION(op, "{ .reg .pred p, a, b; setp.ne.u32 a, %1, 0; setp.ne.u32 b, %2, 0; " op " p, " \
                operands "; selp.b32 %0, 1, 0, p; }", i32, pred, pred, none, none)
#define TRUTH_TABLE(table)                                                                         \
    INSTRUCTION("lop3.b32 " table, "lop3.b32 %0, %1, %2, %3, " table ";", i32, i32, i32, i32, none)
#define WORD_BITS(bits, T)                                                                         \
    OP1("popc.b" bits, i32, T) OP1("clz.b" bits, i32, T) UNARY("brev.b" bits, T)                   \
    EACH_SIGN(OP1, "bfind", bits, i32, T) EACH_SIGN(OP1, "bfind.shiftamt", bits, i32, T)           \
    EACH_SIGN(OP3, "bfe", bits, T, T, count, count)                                                \
    INSTRUCTION("bfi.b" bits, "bfi.b" bits " %0, %1, %2, %3, %4;", T, T, T, count, count)

#define BIT_OPERATIONS                                                                             \
    EACH_BITS(BINARY, "and") EACH_BITS(BINARY, "or") EACH_BITS(BINARY, "xor")                      \
    EACH_BITS(UNARY, "not") EACH_BITS(UNARY, "cnot")                                               \
    LOGIC("and.pred", "a, b") LOGIC("or.pred", "a, b") LOGIC("xor.pred", "a, b")                   \
    LOGIC("not.pred", "a") TRUTH_TABLE("0x1a") TRUTH_TABLE("0xca") TRUTH_TABLE("0x69")             \
    EACH_BITS(SHIFT, "shl") EACH_BITS(SHIFT, "shr") EACH_INTEGER(SHIFT, "shr")                     \
    FUNNEL("shf.l.clamp.b32") FUNNEL("shf.l.wrap.b32")                                             \
    FUNNEL("shf.r.clamp.b32") FUNNEL("shf.r.wrap.b32")                                             \
    WORD_BITS("32", i32) WORD_BITS("64", i64)                                                      \
    EACH_SIGN(SHIFT, "szext.clamp", "32", i32) EACH_SIGN(SHIFT, "szext.wrap", "32", i32)           \
    BINARY("bmsk.clamp.b32", count) BINARY("bmsk.wrap.b32", count)                                 \
    INSTRUCTION("fns.b32", "{ .reg .b32 base, offset; and.b32 base, %2, 31; shr.s32 offset, %3, 28;" \
                " fns.b32 %0, %1, base, offset; }", i32, i32, count, i32, none)                    \
    TERNARY("prmt.b32", i32) TERNARY("prmt.b32.f4e", i32) TERNARY("prmt.b32.b4e", i32)             \
    TERNARY("prmt.b32.rc8", i32) TERNARY("prmt.b32.ecl", i32) TERNARY("prmt.b32.ecr", i32)         \
    TERNARY("prmt.b32.rc16", i32)

#define SETP(op, T) TEST(op, "p|q, %1, %2", T)
#define SETP_ONE(op, T) TEST(op, "p, %1, %2", T)
#define ORDERINGS(X, type, T)                                                                      \
    X("setp.eq" type, T) X("setp.ne" type, T) X("setp.lt" type, T) X("setp.le" type, T)            \
    X("setp.gt" type, T) X("setp.ge" type, T)
#define INTEGER_ORDERINGS(type, T) ORDERINGS(SETP, type, T)
#define FLOAT_ORDERINGS(X, type, T)                                                                \
    ORDERINGS(X, type, T) X("setp.equ" type, T) X("setp.neu" type, T) X("setp.ltu" type, T)        \
    X("setp.leu" type, T) X("setp.gtu" type, T) X("setp.geu" type, T) X("setp.num" type, T)        \
    X("setp.nan" type, T)
#define SET(op, R, T) OP2(op, R, T, T)
#define SELP(op, T) CHOOSE(op, T, T)
#define CLASSES(type, T)                                                                           \
    TEST("testp.finite" type, "p, %1", T) TEST("testp.infinite" type, "p, %1", T)                  \
    TEST("testp.number" type, "p, %1", T) TEST("testp.notanumber" type, "p, %1", T)                \
    TEST("testp.normal" type, "p, %1", T) TEST("testp.subnormal" type, "p, %1", T)

#define COMPARISONS                                                                                \
    EACH_INTEGER(INTEGER_ORDERINGS, "") EACH_BITS(SETP, "setp.ne")                                 \
    SETP("setp.lo.u32", i32) SETP("setp.ls.u32", i32) SETP("setp.hi.u64", i64)                     \
    SETP("setp.hs.u16", i16)                                                                       \
    FLOAT_ORDERINGS(SETP, ".f32", f32) FLOAT_ORDERINGS(SETP, ".f64", f64)                          \
    FLOAT_ORDERINGS(SETP_ONE, ".f16", f16) ORDERINGS(SETP, ".f16x2", f16x2)                        \
    SETP("setp.lt.ftz.f32", f32) SETP("setp.equ.ftz.f32", f32) SETP_ONE("setp.eq.ftz.f16", f16)    \
    TEST("setp.lt.and.s32", "p|q, %1, %2, c", i32) TEST("setp.gtu.or.f32", "p|q, %1, %2, c", f32)  \
    TEST("setp.ge.xor.u64", "p|q, %1, %2, !c", i64) TEST("setp.le.and.f16x2", "p|q, %1, %2, c", f16x2) \
    SET("set.lt.u32.s32", i32, i32) SET("set.ge.s32.u64", i32, i64) SET("set.eq.f32.b16", f32, i16)\
    SET("set.ltu.f32.f32", f32, f32) SET("set.gt.ftz.u32.f32", i32, f32)                           \
    SET("set.ne.u32.f64", i32, f64) SET("set.lt.f16.f16", f16, f16) SET("set.le.f16.f32", f16, f32)\
    SET("set.gt.u16.f16", i16, f16) SET("set.geu.s32.f16", i32, f16)                               \
    SET("set.lt.f16x2.f16x2", f16x2, f16x2) SET("set.neu.u32.f16x2", i32, f16x2)                   \
    CHOOSE("set.lt.xor.u32.f32", i32, f32) CHOOSE("set.gt.or.f32.s32", f32, i32)                   \
    EACH_BITS(SELP, "selp") SELP("selp.s16", i16) SELP("selp.f32", f32) SELP("selp.f64", f64)      \
    OP3("slct.b16.s32", i16, i16, i16, i32) OP3("slct.f64.s32", f64, f64, f64, i32)                \
    OP3("slct.u32.f32", i32, i32, i32, f32) OP3("slct.ftz.f32.f32", f32, f32, f32, f32)            \
    CLASSES(".f32", f32) CLASSES(".f64", f64)

#define ROUNDED(X, op)                                                                             \
    EACH_ROUNDING(X, op, ".f32", f32) EACH_ROUNDING(X, op, ".ftz.f32", f32)                        \
    EACH_ROUNDING(X, op, ".f64", f64)
#define SATURATED(X, op) ROUNDED(X, op) X(op ".rn.sat.f32", f32) X(op ".rm.ftz.sat.f32", f32)
#define UNROUNDED(X, op)                                                                           \
    X(op ".f32", f32) X(op ".ftz.f32", f32) X(op ".f64", f64) EACH_F16(X, op) EACH_F16(X, op ".ftz")
#define HALF_FINISHES(X, op) EACH_F16(X, op ".sat") EACH_F16(X, op ".ftz.sat")
#define EXTREME(op)                                                                                \
    UNROUNDED(BINARY, op) EACH_BF16(BINARY, op) BINARY(op ".NaN.f32", f32)                         \
    EACH_F16(BINARY, op ".NaN") EACH_BF16(BINARY, op ".NaN")

#define FLOAT_ARITHMETIC                                                                           \
    SATURATED(BINARY, "add") SATURATED(BINARY, "sub") SATURATED(BINARY, "mul")                     \
    UNROUNDED(BINARY, "add") UNROUNDED(BINARY, "sub") UNROUNDED(BINARY, "mul")                     \
    HALF_FINISHES(BINARY, "add") HALF_FINISHES(BINARY, "sub") HALF_FINISHES(BINARY, "mul")         \
    SATURATED(TERNARY, "fma") TERNARY("mad.rn.f32", f32) TERNARY("mad.rz.f64", f64)                \
    EACH_F16(TERNARY, "fma.rn") EACH_F16(TERNARY, "fma.rn.ftz") HALF_FINISHES(TERNARY, "fma.rn")   \
    EACH_F16(TERNARY, "fma.rn.relu") EACH_BF16(TERNARY, "fma.rn") EACH_BF16(TERNARY, "fma.rn.relu")\
    ROUNDED(BINARY, "div") ROUNDED(UNARY, "rcp") ROUNDED(UNARY, "sqrt")                            \
    UNROUNDED(UNARY, "neg") UNROUNDED(UNARY, "abs") EACH_BF16(UNARY, "neg") EACH_BF16(UNARY, "abs")\
    EXTREME("min") EXTREME("max") BINARY("copysign.f32", f32) BINARY("copysign.f64", f64)

#define FROM_INTEGERS(op, R)                                                                       \
    EACH_SIGN(OP1, op, "8", R, i8) EACH_SIGN(OP1, op, "16", R, i16)                                \
    EACH_SIGN(OP1, op, "32", R, i32) EACH_SIGN(OP1, op, "64", R, i64)
#define TO_INTEGER(type, R)                                                                        \
    FROM_INTEGERS("cvt" type, R) EACH_INTEGER_ROUNDING(type ".f32", R, f32)                        \
    EACH_INTEGER_ROUNDING(type ".f64", R, f64) OP1("cvt.rni" type ".f16", R, f16)                  \
    OP1("cvt.rzi" type ".f16", R, f16) OP1("cvt.rpi.ftz" type ".f32", R, f32)
#define TO_FLOAT(type, R)                                                                          \
    EACH_ROUNDING(FROM_INTEGERS, "cvt", type, R) EACH_INTEGER_ROUNDING(type type, R, R)            \
    UNARY("cvt.sat" type type, R) UNARY("cvt" type type, R) OP1("cvt.rn.sat" type ".s32", R, i32)
#define NARROWED(op)                                                                               \
    OP1(op ".bf16.f32", bf16, f32) OP1(op ".relu.bf16.f32", bf16, f32)                             \
    OP1(op ".relu.f16.f32", f16, f32) OP1(op ".satfinite.f16.f32", f16, f32)                       \
    OP2(op ".f16x2.f32", f16x2, f32, f32) OP2(op ".relu.f16x2.f32", f16x2, f32, f32)               \
    OP2(op ".bf16x2.f32", bf16x2, f32, f32) OP2(op ".relu.satfinite.bf16x2.f32", bf16x2, f32, f32)
#define PACK(type) TERNARY("cvt.pack.sat" type ".s32.b32", i32)

#define CONVERSIONS                                                                                \
    TO_INTEGER(".u8", i8) TO_INTEGER(".u16", i16) TO_INTEGER(".u32", i32) TO_INTEGER(".u64", i64)  \
    TO_INTEGER(".s8", i8) TO_INTEGER(".s16", i16) TO_INTEGER(".s32", i32) TO_INTEGER(".s64", i64)  \
    OP1("cvt.sat.u8.s32", i8, i32) OP1("cvt.sat.s8.s16", i8, i16) OP1("cvt.sat.s8.u8", i8, i8)     \
    OP1("cvt.sat.s16.u32", i16, i32) OP1("cvt.sat.u16.s64", i16, i64) OP1("cvt.sat.u32.s8", i32, i8)\
    OP1("cvt.sat.s32.s64", i32, i64) OP1("cvt.sat.u32.u64", i32, i64) UNARY("cvt.sat.s32.u32", i32)\
    UNARY("cvt.sat.u64.s64", i64) UNARY("cvt.sat.s64.u64", i64)                                    \
    TO_FLOAT(".f16", f16) TO_FLOAT(".f32", f32) TO_FLOAT(".f64", f64)                              \
    EACH_INTEGER_ROUNDING(".ftz.f32.f32", f32, f32) UNARY("cvt.ftz.f32.f32", f32)                  \
    EACH_ROUNDING(OP1, "cvt", ".f32.f64", f32, f64) EACH_ROUNDING(OP1, "cvt", ".ftz.f32.f64", f32, f64) \
    EACH_ROUNDING(OP1, "cvt", ".f16.f32", f16, f32) EACH_ROUNDING(OP1, "cvt", ".f16.f64", f16, f64)\
    OP1("cvt.rp.ftz.f16.f32", f16, f32) OP1("cvt.rn.sat.f32.f64", f32, f64)                        \
    OP1("cvt.f32.f16", f32, f16) OP1("cvt.f64.f16", f64, f16) OP1("cvt.f32.bf16", f32, bf16)       \
    OP1("cvt.f64.f32", f64, f32) OP1("cvt.ftz.f64.f32", f64, f32)                                  \
    NARROWED("cvt.rn") NARROWED("cvt.rz") UNARY("cvt.rna.tf32.f32", f32)                           \
    BINARY("cvt.pack.sat.u16.s32", i32) BINARY("cvt.pack.sat.s16.s32", i32)                        \
    PACK(".u8") PACK(".s8") PACK(".u4") PACK(".s4") PACK(".u2") PACK(".s2")

#define VIDEO_FIELDS(op)                                                                           \
    TERNARY(op ".u32.u32.u32", i32) TERNARY(op ".s32.s32.s32.sat", i32)                            \
    TERNARY(op ".u32.s32.u32.sat", i32) TERNARY(op ".s32.s32.s32.add", i32)
#define VIDEO_WORD(op)                                                                             \
    BINARY(op ".u32.u32.u32", i32) BINARY(op ".s32.s32.s32.sat", i32)                              \
    TERNARY(op ".s32.s32.s32.add", i32)
#define VIDEO(op) VIDEO_WORD(op) VIDEO_FIELDS(op "2") VIDEO_FIELDS(op "4")

#define VIDEO_OPERATIONS                                                                           \
    VIDEO("vadd") VIDEO("vsub") VIDEO("vabsdiff") VIDEO("vmin") VIDEO("vmax")                      \
    VIDEO_FIELDS("vavrg2") VIDEO_FIELDS("vavrg4") TERNARY("vabsdiff4.u32.u32.u32.add", i32)        \
    TERNARY("vmin.s32.s32.s32.min", i32) TERNARY("vmax.u32.u32.u32.max", i32)                      \
    OP3("vshl.u32.u32.u32.clamp.add", i32, i32, count, i32) SHIFT("vshl.u32.u32.u32.wrap", i32)    \
    OP3("vshr.u32.u32.u32.clamp.add", i32, i32, count, i32) SHIFT("vshr.s32.s32.u32.wrap", i32)    \
    BINARY("vset.s32.u32.lt", i32) TERNARY("vset.u32.u32.ge.add", i32)                             \
    TERNARY("vset2.s32.s32.le", i32) TERNARY("vset4.u32.u32.ne.add", i32)

#define WORD_ATOMICS(T, bits)                                                                      \
    ATOMIC("add.u" bits, "%2", T, bits) EACH_SIGN(ATOMIC, "min", bits, "%2", T, bits)              \
    EACH_SIGN(ATOMIC, "max", bits, "%2", T, bits) ATOMIC("and.b" bits, "%2", T, bits)              \
    ATOMIC("or.b" bits, "%2", T, bits) ATOMIC("xor.b" bits, "%2", T, bits)                         \
    ATOMIC("exch.b" bits, "%2", T, bits) ATOMIC("cas.b" bits, "%2, %3", T, bits)

#define ATOMIC_OPERATIONS                                                                          \
    WORD_ATOMICS(i32, "32") WORD_ATOMICS(i64, "64") ATOMIC("cas.b16", "%2, %3", i16, "16")         \
    ATOMIC("inc.u32", "%2", i32, "32") ATOMIC("dec.u32", "%2", i32, "32")                          \
    ATOMIC("add.f32", "%2", f32, "32") ATOMIC("add.f64", "%2", f64, "64")                          \
    ATOMIC("add.noftz.f16", "%2", f16, "16") ATOMIC("add.noftz.f16x2", "%2", f16x2, "32")

#define EACH_FAMILY(X)                                                                             \
    X(integer_arithmetic, INTEGER_ARITHMETIC) X(bit_operations, BIT_OPERATIONS)                    \
    X(comparisons, COMPARISONS) X(float_arithmetic, FLOAT_ARITHMETIC) X(conversions, CONVERSIONS)  \
    X(video_operations, VIDEO_OPERATIONS) X(atomic_operations, ATOMIC_OPERATIONS)

// clang-format on
