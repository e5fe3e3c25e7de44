#include "fixture.h"

#include <sys/stat.h>

static void unpack_autograder(void) {
    require_program("unzip");
    make_course();
    set_course_labs("[{\"lab\": 1, \"points\": 7}, 2]");
    shell_ok("course", "cudalab handout --gradescope --out ../a.zip; cd ..; "
                       "mkdir -p autograder/submission; unzip -q a.zip -d autograder/source");
    chmod(scratch_folder(), 0755);
}

TestSuite(gradescope, .init = unpack_autograder, .timeout = 600);

static json_t *run_autograder(const char *settings) {
    shell_ok("autograder", xformat("export AUTOGRADER=\"$PWD\" CUDALAB_PROGRAM=cudalab %s; "
                                   "source/run_autograder",
                                   settings));
    EXPECT_LACKS(text_at("autograder/results/results.json"), SEED);
    return parse_json(text_at("autograder/results/results.json"));
}

static void expect_not_graded(json_t *results, const char *cause) {
    EXPECT_CONTAINS(json_text_at(results, "output"), "NOT GRADED: 1-first");
    EXPECT_CONTAINS(json_text_at(results, "tests.0.output"), cause);
    cr_expect_null(json_at(results, "tests.0.score"));
    cr_expect_str_eq(json_text_at(results, "extra_data.not_graded.0"), "1-first");
}

Test(gradescope, zip_holds_the_seed_but_no_solution_and_replaces_only_itself) {
    EXPECT_CONTAINS(text_at("autograder/source/course.json"), SEED);
    cr_expect(exists("autograder/source/setup.sh") && !exists("autograder/source/solutions"));
    shell_ok("course",
             "cp ../a.zip b.zip; cudalab handout --gradescope --out b.zip; cmp ../a.zip b.zip");
    EXPECT_CONTAINS(shell_ok("course", "cudalab handout --gradescope 2 --out b.zip").out, "1 lab.");
    scratch_write("course/c.zip", "mine");
    EXPECT_STATUS(shell("course", "cudalab handout --gradescope --out c.zip"), 2);
    cr_expect_str_eq(text_at("course/c.zip"), "mine");
}

Test(gradescope, grades_a_renamed_file_with_its_own_checks_and_names_a_missing_one) {
    scratch_write("autograder/submission/hw/First (2).CU", first_solution());
    scratch_write("autograder/submission/labs/1-first/check.c", "#error the student's\n");
    scratch_write("autograder/submission/course.json", "{}");
    json_t *results = run_autograder("");
    cr_expect_eq(json_number_at(results, "score"), 7);
    cr_expect_str_eq(json_text_at(results, "tests.0.status"), "passed");
    EXPECT_CONTAINS(json_text_at(results, "tests.0.output"), "hw/First (2).CU was graded");
    cr_expect_eq(json_number_at(results, "tests.1.score"), 0);
    EXPECT_CONTAINS(json_text_at(results, "tests.1.output"), "has no second.cu");
}

Test(gradescope, fails_broken_work_as_text) {
    scratch_write("autograder/submission/first.cu", "#error <<<b>>> \xff\n");
    scratch_write_bytes("autograder/submission/second.cu",
                        "\x7f"
                        "ELF\0\0\1\2\0\0\0\3",
                        12);
    json_t *results = run_autograder("");
    cr_expect_eq(json_number_at(results, "score"), 0);
    EXPECT_CONTAINS(json_text_at(results, "tests.0.output"), "first.cu:1");
    EXPECT_CONTAINS(json_text_at(results, "tests.0.output"), "<<<b>>>");
    cr_expect_str_eq(json_text_at(results, "tests.0.output_format"), "text");
    cr_expect_eq(json_number_at(results, "tests.1.max_score"), 10);
    EXPECT_LACKS(json_text_at(results, "output"), "NOT GRADED");
}

Test(gradescope, says_so_when_the_fault_is_ours) {
    scratch_write("autograder/submission/first.cu", first_solution());
    expect_not_graded(run_autograder("CUDALAB_SANDBOX_OFF=all"), "sandbox");
    EXPECT_CONTAINS(json_text_at(run_autograder("CUDALAB_NVCC=/no/nvcc"), "output"), "NOT GRADED");

    // A check that ends the grader stands for a time-out, or for running out of memory.
    scratch_write("autograder/source/labs/1-first/check.c",
                  "#include <signal.h>\nvoid check_lab(void) { raise(SIGKILL); }\n");
    expect_not_graded(run_autograder(""), "stopped before");
}
