// Each mistake on the host gets its one error, on its lines, and its correct twin gets nothing.
#include "support/support.h"

#define SOURCE CUDALAB_SOURCE_DIR "/tests/run/programs/host_mistakes.cu"

static json_t *findings_of(const char *name, const char *variant) {
    RUN_CUDALAB("run", SOURCE, "--report", "report.json", "--", name, variant);
    return json_at(parse_json(read_text(scratch_path("report.json"))), "findings");
}

static size_t count_errors(json_t *findings) {
    size_t count = 0;
    while (equal(json_text_at(json_array_get(findings, count), "severity"), "error"))
        count++;
    return count;
}

static void expect_diagnosis(const char *source, const char *name) {
    json_t *findings = findings_of(name, "wrong");
    const char *all = json_dumps(findings, 0);
    const char *mark = xformat("// %s %s\n", name, json_text_at(findings, "0.id"));
    const char *other_mark = xformat("// %s and\n", name);
    cr_expect_eq(count_errors(findings), 1, "%s:\n%s", name, all);
    cr_expect(strstr(source, mark) &&
                  json_number_at(findings, "0.line") == line_holding(source, mark),
              "%s:\n%s", name, all);
    if (strstr(source, other_mark))
        cr_expect_eq(json_number_at(findings, "0.related.line"), line_holding(source, other_mark),
                     "%s:\n%s", name, all);
}

Test(mistakes, are_found_and_their_twins_pass) {
    const char *source = read_text(SOURCE);
    Ran listing = RUN_CUDALAB("run", SOURCE);
    cr_assert(listing.out_length, "%s", listing.err);
    char *names = xstrdup(listing.out);
    for (const char *name; *(name = strsep(&names, "\n"));) {
        expect_diagnosis(source, name);
        json_t *findings = findings_of(name, "right");
        size_t about_speed = equal(json_text_at(findings, "0.id"), "uncoalesced");
        cr_expect(json_is_array(findings) && json_array_size(findings) == about_speed,
                  "%s, done right:\n%s", name, json_dumps(findings, 0));
    }
}

Test(mistakes, in_order_go_unseen_without_checks) {
    const char *names[] = {"two_kernels", "graph_branches", "managed_read"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Ran ran = RUN_CUDALAB("run", SOURCE, "--no-check", "--", names[i], "wrong");
        EXPECT_STATUS(ran, 0);
    }
}

Test(mistakes, do_not_include_waiting_for_a_kernels_signal) {
    json_t *findings = findings_of("wait_for_signal", "right");
    cr_expect_str_eq(json_text_at(findings, "0.severity"), "advice");
}

Test(mistakes, name_the_argument_that_is_a_host_pointer) {
    EXPECT_CONTAINS(json_text_at(findings_of("host_argument", "wrong"), "0.message"),
                    "Argument 1 of fill is a host pointer.");
}
