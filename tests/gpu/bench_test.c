// `cudalab bench` on the card. No test here depends on how fast that is.
#include "support/support.h"

TestSuite(bench, .timeout = 900);

Test(bench, times_every_tuned_solution_against_its_ceiling) {
    Ran ran = RUN_CUDALAB("bench", "--fast", "--halve", "6", "--runs", "2", "--format", "json");
    EXPECT_STATUS(ran, 0);
    size_t i;
    json_t *labs = json_at(parse_json(ran.out), "labs"), *lab;
    cr_expect_geq(json_array_size(labs), 8);
    json_array_foreach(labs, i, lab) {
        double own = json_number_at(lab, "seconds.median");
        double ceiling = json_number_at(lab, "ceiling_seconds.median");
        cr_expect(own > 0 && ceiling > 0, "%s", ran.out);
        cr_expect_float_eq(json_number_at(lab, "share"), ceiling / own, 1e-6);
    }
}

// The simulator stops below this size.
static Ran bench_with(const char *old, const char *mistake) {
    const char *source = read_text(CUDALAB_SOURCE_DIR "/solutions/02-vector-add/fast.cu");
    const char *file = scratch_write("vector_add.cu", replaced(source, old, mistake));
    return RUN_CUDALAB("bench", "2", "--file", file, "--halve", "6", "--runs", "2");
}

Test(bench, refuses_work_that_is_left_out_at_the_large_size) {
    Ran ran = bench_with("if (i < n / 4)", "if (i < n / 4 && i != 1000000)");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "c[4000000] is wrong");
}

Test(bench, refuses_work_that_fails_on_the_simulator) {
    Ran ran = bench_with("if (i < n / 4)", "if (i <= n / 4)");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "out-of-bounds");
}
