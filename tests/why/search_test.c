// The search for the one change that makes a wrong result right.
#include "support/support.h"

#define HERE CUDALAB_SOURCE_DIR "/tests/why/"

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
    {NULL, "But nothing uses forgotten, from line"},
    {NULL, NULL},
    {"layout", "row * columns + i in place of i * rows + row."},
    {"factor", "sum + value * weight in place of sum + value."},
    {NULL, "may also just make up for a mistake elsewhere."},
};

Test(search, names_the_change_in_the_words_of_the_source) {
    const char *source = read_text(HERE "slips.cu");
    scratch_write("labs/94-weigh/check.c", read_text(HERE "check.c"));
    scratch_write("labs/94-weigh/lab.json", read_text(HERE "lab.json"));
    scratch_write("labs/94-weigh/weigh.cu", source);
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        Ran ran = run_program(&(Invocation){
            .arguments = WORDS(CUDALAB_PROGRAM, "grade", "94", "--labs", scratch_path("labs"),
                               "--device", "sim", "--format", "json"),
            .environment = WORDS(xformat("MISTAKE=%zu", i + 1))});
        json_t *finding = json_at(parse_json(ran.out), "labs.0.findings.0");
        const char *message = json_text_at(finding, "message");
        cr_expect_str_eq(json_text_at(finding, "id"), "wrong-result", "%s", ran.out);
        if (slips[i].words)
            EXPECT_CONTAINS(message, slips[i].words);
        else
            EXPECT_LACKS(message, "With one change");
        cr_expect(!slips[i].mark || json_number_at(finding, "line") ==
                                        line_holding(source, xformat("// <- %s\n", slips[i].mark)),
                  "line %g: %s", json_number_at(finding, "line"), message);
    }
}
