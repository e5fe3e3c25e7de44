// The labs' teaching material. Whether it gets the right verdicts is selftest's job.
#include "finding/finding.h"
#include "support/support.h"

#include <glob.h>

// The files in the source tree that match, ending with NULL. There must be some.
static char **find_files(const char *pattern) {
    Text path = {0};
    text_printf(&path, "%s/%s", CUDALAB_SOURCE_DIR, pattern);
    glob_t found;
    cr_assert_eq(glob(path.data, 0, NULL, &found), 0, "nothing matches %s", path.data);
    text_free(&path);
    return found.gl_pathv;
}

static FindingId id_at(const char *text, const char *path) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "|\n"), text);
    FindingId id;
    cr_assert(finding_id_parse(name, &id), "%s: there is no finding '%s'", path, name);
    return id;
}

static void expect_hints_format(const char *path) {
    int steps = 0, summaries = 0;
    for (const char *at = strstr(read_text(path), "\n## "); at; at = strstr(at + 1, "\n## ")) {
        const char *heading = at + strlen("\n## ");
        if (starts_with(heading, "Step "))
            cr_expect_eq(heading[strlen("Step ")], '0' + ++steps, "%s: steps out of order", path);
        else if (starts_with(heading, "Finding: "))
            id_at(heading + strlen("Finding: "), path);
        else if (starts_with(heading, "What you just learned\n"))
            summaries++;
        else
            cr_expect_fail("%s: unknown heading %.30s", path, heading);
    }
    cr_expect(steps >= 3 && steps <= 5, "%s has %d steps", path, steps);
    cr_expect_eq(summaries, 1, "%s needs one summary", path);
}

Test(lessons, hints_keep_to_their_format) {
    for (char **path = find_files("labs/*/hints.md"); *path; path++)
        expect_hints_format(*path);
}

Test(lessons, every_error_has_a_known_mistake) {
    bool shown[FINDING_ID_COUNT] = {0};
    for (char **path = find_files("solutions/*/mistakes/*.cu"); *path; path++) {
        const char *text = read_text(*path);
        cr_assert(starts_with(text, "// expect: "), "%s does not say what it expects", *path);
        shown[id_at(text + strlen("// expect: "), *path)] = true;
    }
    for (FindingId id = 0; id < FINDING_UNSUPPORTED; id++)
        cr_expect(shown[id], "no mistake shows %s", finding_id_name(id));
}

// An edited starter is a student's work in progress, and is left out.
Test(lessons, starters_build_with_plain_nvcc_without_warnings) {
    int built = 0;
    for (char **path = find_files("labs/*/*.cu"); *path; path++) {
        Ran changed = run_program(&(Invocation){
            .arguments = WORDS("git", "-C", CUDALAB_SOURCE_DIR, "diff", "--quiet", "--", *path)});
        if (changed.status == 1)
            continue;
        Ran ran = run_program(&(Invocation){
            .arguments = WORDS(NVCC, "-ccbin", HOST_CXX, "-Xcompiler", "-Wall", *path)});
        EXPECT_STATUS(ran, 0);
        EXPECT_LACKS(ran.err, "): warning");
        EXPECT_LACKS(ran.err, ": warning:");
        built++;
    }
    if (!built)
        cr_skip_test("every starter has been edited");
}
