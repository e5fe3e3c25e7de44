// Runs each conformance program on the simulator, which must print what the GPU printed.
//
// Where PTX is silent, the records decide:
//
// - Integer division or remainder by zero gives all ones.
// - A NaN from f32, f16 or bfloat16 arithmetic, or from a tensor core, is 0x7fffffff or 0x7fff,
//   whatever went in. One from f64 is the operand's, made quiet, or 0xfff8000000000000 for an
//   invalid operation.
// - .ftz also flushes a result that only subnormal rounding would lift to the smallest normal
//   number.
// - The carry flag after sub.cc is set when there is no borrow.
// - 64-bit bfe and bfi do not cut position and length to 8 bits.
// - A normalized texture coordinate is rounded down to 21 fraction bits; 22 past 8,192 texels, and
//   23 past 65,536.
// - In filtering, each texel's weight is a whole number of 256ths. Half texels give a half's
//   precision, and normalized integers 16 bits. A 1D texture with a border on the y axis gives half
//   texel, half border colour.
// - A tensor core's zero is positive, and it ignores a tf32's low 13 bits. Its doubles are a chain
//   of fmas, in order of k.
// - A kernel's printf prints %zu and %.*f as they stand.
#include "record.h"
#include "support/support.h"

// Status 0 also says that there is no error finding.
static void replay(const char *program, const char *option) {
    Ran ran = RUN_CUDALAB_IN_SOURCES("run", conformance_program(program), option);
    cr_expect_eq(ran.status, 0, "%s: exit status %d\n%s", program, ran.status, ran.err);
    expect_record(program, ran.out, "");
}

Test(replay, instructions) {
    replay("instructions", NULL);
}

Test(replay, instructions_without_avx2) {
    setenv("CUDALAB_VECTORS", "portable", 1);
    replay("instructions", NULL);
}

Test(replay, approximate) {
    replay("approximate", NULL);
}

Test(replay, memory) {
    replay("memory", NULL);
}

Test(replay, warps) {
    replay("warps", NULL);
}

Test(replay, mma) {
    replay("mma", NULL);
}

Test(replay, wmma) {
    replay("wmma", NULL);
}

Test(replay, calls) {
    replay("calls", NULL);
}

Test(replay, calls_built_for_debugging) {
    replay("calls", "-G");
}

Test(replay, printing) {
    replay("printing", NULL);
    Ran ran = RUN_CUDALAB_IN_SOURCES("run", conformance_program("printing"), "--", "assert");
    expect_record("assertion", ran.out, ran.err);
}

Test(replay, textures) {
    replay("textures", NULL);
}

Test(replay, libraries) {
    replay("libraries", NULL);
}
