// The search for the one change that makes a wrong result right.
#include "support/support.h"

#define HERE CUDALAB_SOURCE_DIR "/tests/why/"

#define RUN_WITH(slip, ...)                                                                        \
    run_program(&(Invocation){                                                                     \
        .arguments = WORDS(CUDALAB_PROGRAM, __VA_ARGS__, "94", "--labs", scratch_path("labs")),    \
        .environment = WORDS(xformat("MISTAKE=%zu", slip))})

// In the order of slips.cu, from 1.
static const struct {
    const char *mark, *words;
} slips[] = {
    {"inlined", "i < count in place of i + 1 < count."},
    {"unrolled", "k = 0 in place of k = 1."},
    {"sum", "sum += part in place of sum = part."},
    {NULL, "swapping the indices of products[k][row]."}, // or those of the store,
    {"variable", "blockIdx.x * columns in place of blockIdx.x * rows."},
    {"read", "products[row][k] in place of products[0][k]."},
    {"stride", "8 in place of 9 for STRIDE."},
    {NULL, "Nothing uses forgotten, from line"},
    {NULL, NULL},
    {"layout", "row * columns + i in place of i * rows + row."},
    {"factor", "sum + value * weight in place of sum + value."},
    {NULL, "may also just make up for a mistake elsewhere."},
    {"last", "leaving out the test blockIdx.x == 0."},
    {"overrun", "Without the optimiser, line"},
    {NULL, "mends that, so the mistake may well be elsewhere."},
    {NULL, "is multiplied by"}, // and does not count three times
    {"padding", "0 in place of 1."},
};

Test(search, names_the_change_in_the_words_of_the_source) {
    const char *source = read_text(HERE "slips.cu");
    scratch_write("labs/94-weigh/check.c", read_text(HERE "check.c"));
    scratch_write("labs/94-weigh/lab.json", read_text(HERE "lab.json"));
    scratch_write("labs/94-weigh/weigh.cu", source);
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        Ran ran = RUN_WITH(i + 1, "grade", "--device", "sim", "--format", "json");
        json_t *finding = json_at(parse_json(ran.out), "labs.0.findings.0");
        const char *message = json_text_at(finding, "message");
        cr_expect_str_eq(json_text_at(finding, "id"), "wrong-result", "%s", ran.out);
        const char *wrong_part = slips[i].words ? strstr(slips[i].words, " in place of ") : NULL;
        if (wrong_part) { // only `why` gives away what to write
            EXPECT_CONTAINS(message, xformat("something else%s", wrong_part));
            EXPECT_CONTAINS(unwrapped(RUN_WITH(i + 1, "why").out), slips[i].words);
        } else if (slips[i].words)
            EXPECT_CONTAINS(message, slips[i].words);
        else
            EXPECT_LACKS(message, "With one change");
        cr_expect(!slips[i].mark || json_number_at(finding, "line") ==
                                        line_holding(source, xformat("// <- %s\n", slips[i].mark)),
                  "line %g: %s", json_number_at(finding, "line"), message);
    }
}
