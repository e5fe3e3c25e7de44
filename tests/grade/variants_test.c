// Grades odd but correct programs, mistakes and cheats with the real labs' checks.
//
// A compile costs seconds, so each file in programs/ holds many versions of an entry point. Each is
// graded by a copy of the lab that calls it by its name. A version states its verdict:
//
//     // expect NAME: pass [ID of advice]
//     // expect NAME: ID SCORE ["words of the message"]
//
// and the line to blame, if that matters, ends in `// <- NAME`.
#include "support/support.h"

#include <stdio.h>

typedef struct {
    const char *lab, *file;
    const char *const *entry_points; // a version stands in for the first that starts its name
} Subject;

static const char *replaced_all(const char *text, const char *old, const char *replacement) {
    const char *at = strstr(text, old);
    return !at ? text
               : xformat("%.*s%s%s", (int)(at - text), text, replacement,
                         replaced_all(at + strlen(old), old, replacement));
}

static const char *copy_lab(const Subject *subject, const char *name) {
    const char *const *entry = subject->entry_points;
    while (entry[1] && !starts_with(name, *entry))
        entry++;
    for (const char *const *file = WORDS("lab.json", "check.c"); *file; file++) {
        const char *text =
            read_text(xformat(CUDALAB_SOURCE_DIR "/labs/%s/%s", subject->lab, *file));
        text = replaced_all(text, xformat("\"%s\"", *entry), xformat("\"%s\"", name));
        if (equal(*file, "lab.json"))
            text = replaced_all(text, xformat(" %s(", *entry), xformat(" %s(", name));
        scratch_write(xformat("%s/%s/%s", name, subject->lab, *file), text);
    }
    return scratch_path(xformat("%s/%s", name, subject->lab));
}

static void expect_pass(const char *name, const char *advice, Ran ran, json_t *report) {
    cr_expect(ran.status == 0 && json_number_at(report, "labs.0.score") == 10, "%s:\n%s%s", name,
              ran.out, ran.err);
    if (*advice)
        cr_expect(strstr(ran.out, xformat("\"id\": \"%s\"", advice)), "%s:\n%s", name, ran.out);
}

static void grade_version(const Subject *subject, const char *path, const char *line) {
    char name[64], id[32], detail[32] = "", words[64] = "";
    cr_assert(sscanf(line, "// expect %63[^:]: %31s %31s \"%63[^\"]", name, id, detail, words) >=
              2);
    Ran ran = RUN_CUDALAB("grade", copy_lab(subject, name), "--file", path, "--device", "sim",
                          "--format", "json", "--jobs", "1");
    json_t *report = parse_json(ran.out), *first = json_at(report, "labs.0.findings.0");
    if (equal(id, "pass")) {
        expect_pass(name, detail, ran, report);
        return;
    }
    const char *source = read_text(path), *mark = xformat("// <- %s\n", name);
    bool is_met =
        ran.status == 1 && equal(json_text_at(first, "id"), id) &&
        json_number_at(report, "labs.0.score") == strtod(detail, NULL) &&
        strstr(json_text_at(first, "message"), words) &&
        (!strstr(source, mark) || json_number_at(first, "line") == line_holding(source, mark));
    cr_expect(is_met, "%s\n%s%s", line, ran.out, ran.err);
    cr_expect(!equal(json_text_at(report, "labs.0.findings.1.severity"), "error"),
              "%s has one cause, but several findings:\n%s", name, ran.out);
}

static void grade_versions(Subject subject) {
    const char *path = xformat(CUDALAB_SOURCE_DIR "/tests/grade/programs/%s", subject.file);
    int count = 0;
    for (const char *at = read_text(path); (at = strstr(at, "// expect ")); at++, count++)
        grade_version(&subject, path, xstrndup(at, strcspn(at, "\n")));
    cr_expect(count > 0);
}

Test(variants, hello_threads) {
    grade_versions((Subject){"01-hello-threads", "hello_threads.cu", WORDS("hello_threads")});
}

Test(variants, vector_add) {
    grade_versions((Subject){"02-vector-add", "vector_add.cu", WORDS("vector_add")});
}

Test(variants, reciprocal) {
    grade_versions((Subject){"03-reciprocal", "reciprocal.cu",
                             WORDS("verify", "reciprocal_cpu", "reciprocal_gpu")});
}

Test(variants, grid_stride) {
    grade_versions((Subject){"04-grid-stride", "grid_stride.cu", WORDS("scale")});
}

Test(variants, matmul) {
    grade_versions((Subject){"05-matmul", "matmul.cu", WORDS("matmul")});
}
