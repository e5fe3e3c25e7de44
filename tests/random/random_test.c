#include "generator.h"
#include "support/support.h"

#define HARNESS_FOLDER CUDALAB_SOURCE_DIR "/tests/random"

enum { FIRST_SEED = 1, SEEDS = 8 };

static const char *generated(uint64_t first_seed, int count) {
    Text program = {0};
    generate_program(&program, first_seed, count);
    return text_take(&program);
}

static Ran run_source(const char *source) {
    return RUN_CUDALAB("run", scratch_write("kernels.cu", source), "-I", HARNESS_FOLDER);
}

Test(random, kernels_agree_with_the_host) {
    Text expected = {0};
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++)
        text_printf(&expected, "seed %d: agrees\n", seed);
    Ran ran = run_source(generated(FIRST_SEED, SEEDS));
    EXPECT_STATUS(ran, 0);
    cr_expect_str_eq(ran.out, text_string(&expected));
}

Test(random, one_thread_that_strays_is_noticed) {
    const char *phase = "phase2(Variables &v, const Memory &m) {\n";
    Ran ran = run_source(replaced(generated(FIRST_SEED, 1), phase,
                                  xformat("%snote(v, EITHER(m.thread == 0, 0));\n", phase)));
    EXPECT_STATUS(ran, 1);
    cr_expect_str_eq(ran.out, "seed 1: thread 0 differs from the host\n");
}

Test(random, a_seed_gives_one_kernel_whatever_its_neighbours) {
    const char *kernel = strstr(generated(6, 1), "struct Seed6");
    cr_assert_not_null(kernel);
    const char *end = strstr(kernel, "int main");
    cr_assert_not_null(end);
    cr_expect_not_null(strstr(generated(4, 5), xstrndup(kernel, end - kernel)));
}
