// A lab's own headers decide its compiled check and its revision, and travel with it.
#include "base/files.h"
#include "lab/check_module.h"
#include "support/support.h"

#define LAB "labs/02-vector-add"
#define CHECK "course/" LAB "/check.c"

static Toolchain toolchain;

static void succeed(const char *const *arguments) {
    Ran ran = run_program(&(Invocation){.arguments = arguments});
    cr_assert_eq(ran.status, 0, "%s%s", ran.out, ran.err);
}

static void copy_lab(void) {
    cr_assert(toolchain_find(&toolchain, &(Text){0}));
    toolchain.cache = xstrdup(scratch_path("cache"));
    folder_create(scratch_path("course/labs"));
    succeed(WORDS("cp", "-r", CUDALAB_SOURCE_DIR "/" LAB, "course/labs"));
}

TestSuite(headers, .init = copy_lab);

static const Lab *lab_in(const char *course) {
    return lab_load(scratch_path(xformat("%s/" LAB, course)));
}

static const char *revision(void) {
    return lab_in("course")->revision;
}

static int compiled_value(void) {
    Text error = {0};
    const int *value = lab_module_symbol(&toolchain, lab_in("course"), "check.c", "value", &error);
    cr_assert(value, "%s", text_string(&error));
    return *value;
}

static void write_check(const char *directives) {
    scratch_write(CHECK, xformat("%s\nconst int value = VALUE;\n", directives));
}

static void expect_edit_counts(const char *header, int value) {
    const char *before = revision();
    scratch_write(header, xformat("#define VALUE %d\n", value));
    cr_expect_eq(compiled_value(), value, "%s", header);
    cr_expect_str_neq(revision(), before, "%s", header);
}

Test(headers, an_edit_counts_at_any_depth_and_outside_the_folder) {
    write_check("#include \"../shared/outer.h\"");
    scratch_write(
        "course/labs/shared/outer.h",
        "#pragma once\n#include \"outer.h\"\n #  include \\\n \"../../deep/in ner.inc\"\n");
    expect_edit_counts("course/deep/in ner.inc", 1);
    expect_edit_counts("course/deep/in ner.inc", 2);
}

Test(headers, so_does_one_that_a_macro_names) {
    write_check("#define SIZES \"sizes.h\"\n#include SIZES");
    expect_edit_counts("course/" LAB "/sizes.h", 1);
    expect_edit_counts("course/" LAB "/sizes.h", 2);
}

Test(headers, so_does_a_new_one_that_shadows_another) {
    write_check("#include \"math.h\"\n#ifndef VALUE\n#define VALUE 1\n#endif");
    cr_expect_eq(compiled_value(), 1);
    expect_edit_counts("course/" LAB "/math.h", 2);
}

Test(headers, the_graders_own_change_the_module_but_not_the_revision) {
    toolchain.client = xstrdup(scratch_path("client"));
    write_check("#include \"grade/check.h\"");
    scratch_write("client/include/grade/check.h", "#include \"targets.h\"\n");
    const char *before = revision();
    for (int value = 1; value <= 2; value++) {
        scratch_write("client/include/grade/targets.h", xformat("#define VALUE %d\n", value));
        cr_expect_eq(compiled_value(), value);
    }
    cr_expect_str_eq(revision(), before);
}

Test(headers, the_revision_ignores_line_ends_paths_and_what_is_not_included) {
    write_check("#include \"a.h\"\n// #include \"b.h\"\n#define NAME \"b.h\"");
    scratch_write("course/" LAB "/a.h", "#define VALUE 1\n");
    const char *before = revision();
    scratch_write("course/" LAB "/a.h", "\xef\xbb\xbf#define VALUE 1\r\n");
    scratch_write("course/" LAB "/b.h", "\n");
    succeed(WORDS("mv", "course", "moved"));
    cr_expect_str_eq(lab_in("moved")->revision, before);
}

static bool takes_built_module(void) {
    const char *file = scratch_write(
        "empty.cu",
        "extern \"C\" void vector_add(const float *, const float *, float *, int) {}\n");
    Ran ran = run_program(
        &(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, "grade", "course/" LAB, "--file", file),
                      .environment = WORDS(xformat("CUDALAB_CACHE=%s", toolchain.cache))});
    EXPECT_STATUS(ran, 1);
    return !folder_exists(scratch_path("cache/checks"));
}

Test(headers, the_built_module_serves_only_its_own_sources) {
    succeed(WORDS("cp", "-r", CUDALAB_SOURCE_DIR "/labs", "course"));
    cr_expect(takes_built_module());
    scratch_write("course/" LAB "/speed/workload.h", "#include <speed/workload.h>\n");
    cr_expect_not(takes_built_module());
}

Test(headers, handouts_and_autograders_carry_them) {
    write_check("#include \"../shared/outer.h\"\n#include \"cpu_solution.h\"");
    scratch_write("course/labs/shared/outer.h", "#include \"../../tables/sizes.inc\"\n");
    scratch_write("course/tables/sizes.inc", "#define VALUE 1\n");
    scratch_write("course/" LAB "/cpu_solution.h", "\n");
    Ran ran = RUN_CUDALAB("handout", "--labs", "course/labs", "--out", "students");
    EXPECT_STATUS(ran, 0);
    EXPECT_LACKS(ran.out, "cpu_solution.h");
    cr_expect_str_eq(lab_in("students")->revision, revision());

    ran = RUN_CUDALAB("handout", "--labs", "course/labs", "--gradescope", "--out", "a.zip");
    EXPECT_STATUS(ran, 0);
    folder_create(scratch_path("zip"));
    succeed(WORDS("cmake", "-E", "chdir", "zip", "cmake", "-E", "tar", "xf", "../a.zip"));
    cr_expect_str_eq(lab_in("zip")->revision, revision());
}

Test(headers, one_outside_the_course_stops_a_handout) {
    write_check("#include \"../../../outside.h\"");
    scratch_write("outside.h", "#define VALUE 1\n");
    Ran ran = RUN_CUDALAB("handout", "--labs", "course/labs", "--out", "students");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "outside.h, which is outside the course");
}
