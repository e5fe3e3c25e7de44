// Every kind of argument and result, on the card.
#include "typed/types_lab.h"

TestSuite(types, .timeout = 900);

Test(types, right_work_passes) {
    json_t *lab = types_grade("gpu", TYPES_FILE, NULL);
    cr_expect_str_eq(json_text_at(lab, "status"), "pass", "%s", json_dumps(lab, 0));
    cr_expect_str_eq(json_text_at(lab, "devices.1"), "gpu");
}

// These mistakes are made on the GPU alone.
Test(types, wrong_work_fails_with_the_true_values) {
    types_expect_each_noticed("gpu");
}

static Ran run_with(const char *function, const char *mistake, const char *const *arguments) {
    return run_program(&(Invocation){
        .arguments = arguments,
        .environment = WORDS(xformat("ONLY=%s", function), xformat("BENCH_MISTAKE=%s", mistake))});
}

Test(types, are_timed_and_checked) {
    const char *const *bench = WORDS(CUDALAB_PROGRAM, "bench", TYPES_LAB, "--file", TYPES_FILE,
                                     "--halve", "1", "--runs", "1");
    for (const char *const *function = WORDS("add_half", "move", "centre", "keep_positive");
         *function; function++) {
        Ran ran = run_with(*function, "0", bench);
        EXPECT_STATUS(ran, 0);
        ran = run_with(*function, "1", bench);
        EXPECT_STATUS(ran, 1);
        EXPECT_CONTAINS(ran.out, "wrong-result");
    }
    Ran ran = run_with("centre", "0",
                       WORDS(CUDALAB_PROGRAM, "explore", TYPES_LAB, "--file", TYPES_FILE, "--n",
                             "1000", "--device", "gpu"));
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "The CPU runs a plain loop");
}
