// `cudalab why`, and the findings and hints that rest on it.
#include "support/support.h"

#define HERE CUDALAB_SOURCE_DIR "/tests/why/"

// A workspace with the one lab, whose file is mistakes.cu.
static const char *make_labs(void) {
    scratch_write("labs/94-weigh/check.c", read_text(HERE "check.c"));
    scratch_write("labs/94-weigh/lab.json", read_text(HERE "lab.json"));
    scratch_write("labs/94-weigh/hints.md", "## Finding: wrong-result\n\nPerhaps the width.\n");
    scratch_write("labs/94-weigh/weigh.cu", read_text(HERE "mistakes.cu"));
    return scratch_path("labs");
}

static Ran run_with(int mistake, const char *const *arguments) {
    Ran ran = run_program(&(Invocation){.arguments = arguments,
                                        .environment = WORDS(xformat("MISTAKE=%d", mistake))});
    ran.out = unwrapped(ran.out);
    return ran;
}

#define RUN_WITH(mistake, ...) run_with(mistake, WORDS(CUDALAB_PROGRAM, __VA_ARGS__))

// In the order of mistakes.cu, from 1.
static const struct {
    const char *mark, *words;
} mistakes[] = {
    {"end", "It lacks in[0][16..20] and weights[16..20]: the last 5 of the 21 that it needs."},
    {"read", "It used in[0][4..20], in[1][0..3]; it should use in[1][0..20]."},
    {"sign", "has the wrong sign."},
    {"tree", "in[0][16] was read on line"},
    {"guard", "kept thread 0 of block 3 from its store"},
    {NULL, "in[0][0] is multiplied by weights[20], and should be by weights[0]."},
    {NULL, "With other inputs too, it is 1 too large."},
    {"cut", "is cut to the integer"},
    {"division", " / 0 gives infinity."},
    {"leftover", "It includes what totals[0] held before the call"},
    {"end", "It lacks in[0][16..20] and weights[16..20]"},
    {"row", "this case and 1 more come out right: something else in place of row = blockIdx.y."},
    {"constant", "else in place of 0.7."},
    {"launch", "4 for rows, where it passes 3."},
    {"bound", "else in place of i < end."},
    {"unset", "works with a NaN that was compiled in"},
    {NULL, "no kernel that ran has a store to d_out"},
    {"launch", "stored out[0]. With one change to the launch"}, // and no condition is blamed
    {"constant bound", "columns >= 30 is false, with columns = 21."},
    {NULL, "made thread 0 of block 3 leave out what it had of in[3][0]"},
    {"slot", "reads for this element is kept[64..84]."},
    {"block", "blockDim.y larger by 1."},
    {"step", "cannot tell where the mistake is. Line"},
    {NULL, "stored that one too."},
    {"rows", "kept thread (0, 0) of block 0 from its store: 4 < rows is false, with rows = 4."},
    {"rows", "kept thread 0 of block 0 from its store"}, // and the grid is not too small
    {NULL, "from reading it: 21 < columns is false, with columns = 21."},
    {NULL, "kept thread (0, 0) of block 0 from reading"},
    {NULL, "the first of the 21 that it needs. No thread read in[0][0]."},
    {"overwritten", "weights[0] got as far as line"},
    {"slot", "No copy takes weights to the GPU as it is"},
};

Test(why, a_finding_says_what_went_into_the_element_and_blames_that_line) {
    const char *labs = make_labs(), *source = read_text(HERE "mistakes.cu");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        Ran ran = RUN_WITH((int)i + 1, "grade", "94", "--labs", labs, "--device", "sim", "--format",
                           "json");
        json_t *finding = json_at(parse_json(ran.out), "labs.0.findings.0");
        const char *message = json_text_at(finding, "message");
        cr_expect_str_eq(json_text_at(finding, "id"), "wrong-result", "%s", ran.out);
        EXPECT_CONTAINS(message, mistakes[i].words);
        if (strstr(message, "the first of the 21")) // a loop starts late, and no bound is to blame
            EXPECT_LACKS(message, "The condition");
        EXPECT_LACKS(message, "none of them wrote it");
        cr_expect(!mistakes[i].mark ||
                      json_number_at(finding, "line") ==
                          line_holding(source, xformat("// <- %s\n", mistakes[i].mark)),
                  "line %g: %s", json_number_at(finding, "line"), message);
    }

    EXPECT_CONTAINS(RUN_WITH(12, "why", "94", "--labs", labs).out,
                    "row = blockIdx.x in place of row = blockIdx.y.");
    EXPECT_CONTAINS(RUN_WITH(13, "why", "94", "--labs", labs).out, "0.35 in place of 0.7.");
    // And not one more round.
    EXPECT_CONTAINS(RUN_WITH(15, "why", "94", "--labs", labs).out,
                    "i < columns in place of i < end.");
    Ran wrong = RUN_WITH(2, "why", "94", "--labs", labs);
    EXPECT_STATUS(wrong, 1);
    EXPECT_CONTAINS(
        wrong.out,
        "used in[0][4..20], in[1][0..3] should use in[1][0..20] as needed weights[0..20]");
    EXPECT_CONTAINS(wrong.out, "thread 0 of block 1 stored d_out[1]");
    EXPECT_CONTAINS(wrong.out, "--launch 1 --block 1,0,0 --thread 0,0,0");

    Ran right = RUN_WITH(0, "why", "94", "out[6]", "--rows", "7", "--labs", labs);
    EXPECT_STATUS(right, 0);
    EXPECT_CONTAINS(right.out, "which is right");
    EXPECT_CONTAINS(right.out, "as needed in[6][0..20]");
    EXPECT_CONTAINS(right.out, "out[6] = in[6][0] * weights[0] + ");

    static const char *const refusals[][2] = {{"out[4]", "the last element of out is out[3]"},
                                              {"in[0]", "in is an input"},
                                              {"c[0]", "no result 'c'. It has out."},
                                              {"out[-1]", "an element is written"},
                                              {"out", "with its index"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        Ran ran = RUN_WITH(0, "why", "94", refusals[i][0], "--labs", labs);
        EXPECT_STATUS(ran, 2);
        EXPECT_CONTAINS(ran.err, refusals[i][1]);
    }

    Ran hint = RUN_WITH(1, "hint", "94", "--labs", labs);
    EXPECT_CONTAINS(hint.out, "Some inputs never reach the wrong element");
    EXPECT_LACKS(hint.out, "Perhaps the width");
}

Test(why, a_wrong_formula_is_narrowed_down_to_the_value_that_a_row_shares) {
    char *source = xstrdup(read_text(CUDALAB_SOURCE_DIR "/solutions/20-softmax/softmax.cu"));
    *strchr(strstr(source, "b.sum * __expf"), '*') = '+';
    Ran ran =
        RUN_WITH(0, "grade", "20", "--device", "sim", "--file", scratch_write("s.cu", source));
    EXPECT_CONTAINS(ran.out, xformat("s.cu:%d: error", line_holding(source, "b.sum +")));
    EXPECT_CONTAINS(ran.out, "in place of that, it and the next 3 elements would be right.");
}

Test(why, a_shuffle_with_its_arguments_swapped_is_named) {
    char *source = xstrdup(read_text(CUDALAB_SOURCE_DIR "/solutions/20-softmax/softmax.cu"));
    char *arguments = strstr(source, "seen.max, distance");
    *arguments = '\0';
    source = xformat("%sdistance, seen.max%s", source, arguments + strlen("seen.max, distance"));
    Ran ran =
        RUN_WITH(0, "grade", "20", "--device", "sim", "--file", scratch_write("s.cu", source));
    EXPECT_CONTAINS(ran.out, xformat("The shuffle on line %d passes on a constant",
                                     line_holding(source, "distance, seen.max")));
}

Test(why, a_programs_element_is_followed_through_launches_and_copies) {
    const char *program = scratch_write("program.cu", read_text(HERE "program.cu"));
    Ran ran = RUN_WITH(0, "why", program, "sums[17]");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "d_sums[17] is 930");
    EXPECT_CONTAINS(ran.out, "d_sums[17] = d_in[47] * 10 + d_in[46] * 10");
    EXPECT_CONTAINS(ran.out, "in 1 shuffle");
    EXPECT_CONTAINS(ran.out, "copied on the GPU to d_copy[16..17]");
    EXPECT_CONTAINS(ran.out, "read tile[46..47]; stored d_reversed[16..17]");

    ran = RUN_WITH(0, "why", program, "d_wide[0]");
    EXPECT_CONTAINS(ran.out, "d_wide[0] is 1");
    EXPECT_LACKS(ran.out, "15360"); // the half's bits
    ran = RUN_WITH(0, "why", program, "d_wide[1]");
    EXPECT_CONTAINS(ran.out, "read 2 of the 4 bytes of d_in[5]");

    ran = RUN_WITH(0, "why", program, "d_total[0]");
    EXPECT_CONTAINS(ran.out, "d_total[0] is 1860");
    EXPECT_CONTAINS(ran.out, "3 atomics");
    EXPECT_CONTAINS(ran.out, "sent d_in[61..63]");

    ran = RUN_WITH(0, "why", program, "d_total[1]");
    EXPECT_CONTAINS(ran.out, "combined values with other threads");
    EXPECT_CONTAINS(ran.out, "cudaMemset(d_total, 0, 2 * sizeof total); filled d_total[1]");
    EXPECT_LACKS(ran.out, "nothing had written there");

    ran = RUN_WITH(0, "why", program, "numbers[0]");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "d_sums, sums");
}
