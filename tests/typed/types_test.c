// Labs with every type, with structs, with two results and with a judge, as an instructor uses
// them.
#include "types_lab.h"

TestSuite(types, .timeout = 900);

static void expect_words(const char *function, TypesMistake mistake, const char *id,
                         const char *words) {
    types_expect_finding("sim", function, mistake, id, words);
}

Test(types, right_work_passes) {
    json_t *lab = types_grade("sim", TYPES_FILE, NULL);
    cr_expect_str_eq(json_text_at(lab, "status"), "pass", "%s", json_dumps(lab, 0));
}

Test(types, wrong_work_fails_with_the_true_values) {
    types_expect_each_noticed("sim");
}

Test(types, causes_are_found_whatever_an_element_takes) {
    const char *const *functions = WORDS("add_uint8", "add_half", "add_double", "move", "centre");
    for (; *functions; functions++) {
        expect_words(*functions, WRONG_ELEMENT, "wrong-result", "by thread 3 of block 1.");
        expect_words(*functions, SHORT_GRID, "grid-too-small", "but was never set.");
        expect_words(*functions, NO_DOWNLOAD, "wrong-result", "Nothing was copied back to");
    }
    expect_words("add_half", SHORT_DOWNLOAD, "wrong-result", "300 of the 600 bytes of out.");
    expect_words("move", OTHER, "wrong-result", "bodies[0].age should be");
}

Test(types, rules_hold_whatever_an_element_takes) {
    for (const char *const *function = WORDS("add_int8", "add_bfloat16", "add_int64"); *function;
         function++) {
        expect_words(*function, BUSY_THREADS, "launch-shape", "writes more than 4 elements of out");
        expect_words(*function, ON_CPU, "not-on-gpu", "no kernel was launched");
    }
}

Test(types, a_changed_struct_is_named) {
    const char *source = read_text(TYPES_FILE);
    source =
        replaced(source, "    half mass;\n    int64_t age;", "    half mass;\n    double age;");
    json_t *finding = json_at(
        types_grade("sim", scratch_write("types.cu", source), WORDS("ONLY=move")), "findings.0");
    cr_expect_str_eq(json_text_at(finding, "id"), "missing-entry-point");
    EXPECT_CONTAINS(json_text_at(finding, "message"), "should have the int64_t age at byte 24");
}

Test(types, an_authors_slip_is_an_error_that_names_it) {
    static const char *const slips[][3] = {
        {"add_half", "bfloat16", "passes in as another type than 'const half *in'"},
        {"add_int16", "unsigned", "passes out as another type than 'short *out'"},
        {"add_int8", "range", "in has a range of random values that its type cannot hold"},
        {"add_int16", "number", "more does not fit its type"},
        {"add_int64", "number", "more is too large for a double to be exact"},
        {"add_double", "returned", "expects another type to be returned than 'double'"},
        {"add_float", "const", "has in as a result, though it is 'const float *in'"},
        {"add_float", "tolerance", "in has a tolerance or a judge, but is no result"},
        {"move", "no layout", "bodies is a struct without fields"},
        {"move", "no struct", "needs check_of_struct for bodies"},
        {"move", "part", "step goes by value, so all its fields must be listed"},
        {"move", "no returned", "needs check_returned"},
        {"centre", "no compute", "means needs `compute`"},
        {"centre", "reference", "has a reference, which is for one result"},
        {"centre", "nan", "`compute` gives NaN or infinite terms for out[0]"},
    };
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        json_t *lab =
            types_grade("sim", TYPES_FILE,
                        WORDS(xformat("ONLY=%s", slips[i][0]), xformat("SLIP=%s", slips[i][1])));
        cr_expect_str_eq(json_text_at(lab, "status"), "error", "%s", slips[i][1]);
        EXPECT_CONTAINS(json_text_at(lab, "error"), slips[i][2]);
    }
}

static const char *output_of(const char *function, const char *command, const char *option,
                             const char *value) {
    return run_program(
               &(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, command, TYPES_LAB, "--file",
                                                TYPES_FILE, "--device", "sim", option, value),
                             .environment = WORDS(xformat("ONLY=%s", function), "MISTAKE=1")})
        .out;
}

Test(types, are_explored_profiled_and_drawn) {
    const char *out = output_of("move", "explore", "--n", "70");
    EXPECT_CONTAINS(out, "Who wrote bodies");
    EXPECT_CONTAINS(out, "x wrong (1)");
    EXPECT_CONTAINS(out, "69 of 70 elements agree");
    out = output_of("centre", "explore", "--n", "70");
    EXPECT_CONTAINS(out, "Who wrote means");
    EXPECT_CONTAINS(out, "490 of 490 elements agree");
    out = output_of("keep_positive", "explore", "--n", "70");
    EXPECT_CONTAINS(out, "out can be right in more than one way, and yours is not.");
    EXPECT_LACKS(out, "never written");
    EXPECT_CONTAINS(output_of("add_half", "profile", "--n", "32"), "2.0 sectors");
    EXPECT_CONTAINS(output_of("move", "grade", "--format", "html"), "\"35\":\"{kind = ");
}
