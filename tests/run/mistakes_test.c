// Each mistake on the host gets its one finding, on its lines, and its correct twin gets nothing.
#include "run/libraries.h"
#include "support/support.h"

#include <unistd.h>

#define SOURCE CUDALAB_SOURCE_DIR "/tests/run/programs/host_mistakes.cu"
#define MEMORY_SOURCE CUDALAB_SOURCE_DIR "/tests/run/programs/host_memory.cu"
#define LIBRARY_SOURCE CUDALAB_SOURCE_DIR "/tests/run/programs/library_mistakes.cu"

static json_t *findings_in(const char *path, const char *name, const char *variant) {
    const char *report = scratch_path("report.json");
    unlink(report); // or a run that writes none would be judged by the last one's
    RUN_CUDALAB_IN_SOURCES("run", path, "--report", report, "--", name, variant);
    return json_at(parse_json(read_text(report)), "findings");
}

static json_t *findings_of(const char *name, const char *variant) {
    return findings_in(SOURCE, name, variant);
}

static size_t count_errors(json_t *findings) {
    size_t count = 0;
    while (equal(json_text_at(json_array_get(findings, count), "severity"), "error"))
        count++;
    return count;
}

static void expect_diagnosis(const char *path, const char *name) {
    json_t *findings = findings_in(path, name, "wrong");
    const char *all = json_dumps(findings, 0), *source = read_text(path);
    size_t errors = count_errors(findings);
    const char *mark =
        xformat("// %s %s%s\n", name, errors ? "" : "advice ", json_text_at(findings, "0.id"));
    const char *other_mark = xformat("// %s and\n", name);
    cr_expect(errors <= 1 && strstr(source, mark) &&
                  json_number_at(findings, "0.line") == line_holding(source, mark),
              "%s:\n%s", name, all);
    if (strstr(source, other_mark))
        cr_expect_eq(json_number_at(findings, "0.related.line"), line_holding(source, other_mark),
                     "%s:\n%s", name, all);
}

static void expect_twins(const char *path) {
    Ran listing = RUN_CUDALAB_IN_SOURCES("run", path);
    cr_assert(listing.out_length, "%s", listing.err);
    char *names = xstrdup(listing.out);
    for (const char *name; *(name = strsep(&names, "\n"));) {
        expect_diagnosis(path, name);
        json_t *findings = findings_in(path, name, "right");
        size_t about_speed = equal(json_text_at(findings, "0.id"), "uncoalesced");
        cr_expect(json_is_array(findings) && json_array_size(findings) == about_speed,
                  "%s, done right:\n%s", name, json_dumps(findings, 0));
    }
}

Test(mistakes, are_found_and_their_twins_pass) {
    expect_twins(SOURCE);
}

Test(mistakes, with_memory_are_found_and_their_twins_pass) {
    expect_twins(MEMORY_SOURCE);
}

static void expect_row_major(const char *name, const char *id, bool is_named) {
    json_t *findings = findings_in(LIBRARY_SOURCE, name, "wrong");
    const char *all = json_dumps(findings, 0);
    cr_expect(equal(json_text_at(findings, "0.id"), id) && !strstr(all, "row-major") == !is_named,
              "%s:\n%s", name, all);
}

Test(mistakes, with_libraries_are_found_and_their_twins_pass) {
    skip_without_libraries();
    expect_twins(LIBRARY_SOURCE);
    expect_row_major("rows_too_short", "invalid-argument", true);
    expect_row_major("rows_by_the_transposed_product", "", false);
    expect_row_major("rows_too_long", "out-of-bounds", true);
    expect_row_major("only_sizes_exchanged", "invalid-argument", true);
    expect_row_major("only_factors_exchanged", "out-of-bounds", true);
    expect_row_major("result_by_rows", "out-of-bounds", true);
    expect_row_major("one_wrong_dimension", "out-of-bounds", false);
    Ran ran = RUN_CUDALAB_IN_SOURCES("run", LIBRARY_SOURCE, "--", "complex_numbers", "right");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "does not support cublasCsscal");
    cr_expect_eq(json_array_size(findings_in(LIBRARY_SOURCE, "pointer_mode", "wrong")), 1);
}

static void expect_only(const char *id, const char *name, const char *variant) {
    json_t *findings = findings_of(name, variant);
    cr_expect(json_array_size(findings) == 1 && equal(json_text_at(findings, "0.id"), id),
              "%s, %s:\n%s", name, variant, json_dumps(findings, 0));
}

Test(mistakes, include_a_wait_only_if_nothing_can_end_it) {
    const char *names[] = {"waits_for_host", "waits_for_kernel", "waits_for_copy"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_only("timeout", names[i], "wrong");
        expect_only("unsupported", names[i], "right");
    }
    expect_only("unsupported", "waits_counting", "right");
}

Test(mistakes, do_not_include_needing_several_gpus) {
    const char *names[] = {"second_gpu_or_give_up", "copy_to_second_gpu"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_only("unsupported", names[i], "wrong");
        EXPECT_CONTAINS(read_text(scratch_path("report.json")), "several GPUs");
        cr_expect_eq(json_array_size(findings_of(names[i], "right")), 0, "%s", names[i]);
    }
}

Test(mistakes, do_not_include_waiting_for_another_thread) {
    const char *names[] = {"waits_for_thread", "waits_for_thread_counting"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Ran ran = RUN_CUDALAB_IN_SOURCES("run", SOURCE, "--", names[i], "right");
        cr_expect_str_eq(ran.out, "7\n", "%s", names[i]);
        cr_expect_str_empty(ran.err);
    }
}

Test(mistakes, lead_from_a_missing_texture_to_the_call_that_failed) {
    json_t *findings = findings_in(MEMORY_SOURCE, "failed_texture_used", "wrong");
    EXPECT_CONTAINS(json_text_at(findings, "0.message"), "cudaFilterModeLinear");
    cr_expect_str_eq(json_text_at(findings, "1.id"), "unchecked-error");
    cr_expect_eq(json_number_at(findings, "1.related.line"), json_number_at(findings, "0.line"));
}

Test(mistakes, in_order_go_unseen_without_checks) {
    const char *names[] = {"two_kernels", "graph_branches", "managed_read"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Ran ran = RUN_CUDALAB_IN_SOURCES("run", SOURCE, "--no-check", "--", names[i], "wrong");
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
