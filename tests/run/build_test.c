// Building submissions with the real nvcc.
#include "base/files.h"
#include "host/build/build.h"
#include "host/debuginfo/fatbin.h"
#include "host/debuginfo/symbols.h"
#include "support/support.h"

#include <sys/stat.h>
#include <unistd.h>

static Toolchain toolchain;
static Build build;

static void find_toolchain(void) {
    Text error = {0};
    setenv("CUDALAB_CACHE", scratch_path("cache"), 1);
    cr_assert(toolchain_find(&toolchain, &error), "%s", error.data);
}

static void free_build(void) {
    build_free(&build);
}

TestSuite(build, .init = find_toolchain, .fini = free_build);

static void expect_build(const char *name, const char *source, BuildStatus expected) {
    build_free(&build);
    build_program(&toolchain, &(BuildRequest){.submission = source, .submission_name = name},
                  &build);
    cr_assert_eq(build.status, expected, "status %d:\n%s", build.status,
                 text_string(&build.messages));
    EXPECT_LACKS(text_string(&build.messages), "cudalab-build-");
}

static void expect_error(const char *source, int line, const char *words) {
    expect_build("work.cu", source, BUILD_REJECTED);
    const Finding *error = build.findings.items;
    cr_expect_eq(error->id, FINDING_COMPILE_ERROR);
    cr_expect_str_eq(error->place.file, "work.cu");
    cr_expect_eq(error->place.line, line, "line %d in:\n%s", error->place.line,
                 build.messages.data);
    EXPECT_CONTAINS(error->message, words);
}

static const char kernel_source[] = "#include \"../../common/cuda_check.h\"\n"
                                    "__global__ void twice(int *p) { p[threadIdx.x] *= 2; }\n";

static void expect_plain_ptx(const char *file_directive) {
    Text program = {0};
    cr_assert(file_read(build.program, SIZE_MAX, &program));
    const char *fatbin = memmem(program.data, program.length, "\x50\xed\x55\xba\x01", 5);
    cr_assert(fatbin);
    size_t size = program.length - (size_t)(fatbin - program.data), length;
    const char *ptx = fatbin_ptx(fatbin, size, &length);
    cr_assert(ptx);
    EXPECT_CONTAINS(xstrndup(ptx, length), ".target sm_80");
    EXPECT_CONTAINS(xstrndup(ptx, length), file_directive);
    int registers = fatbin_kernel_registers(fatbin, size, "_Z5twicePi");
    cr_expect(registers >= 4 && registers <= 24, "%d registers", registers);
    cr_expect_eq(fatbin_kernel_registers(fatbin, size, "_Z5twice"), 0);
    cr_expect_null(fatbin_ptx(fatbin, 100, &length));
}

Test(build, compiles_an_unchanged_file_once) {
    expect_build("work.cu", kernel_source, BUILD_OK);
    cr_expect_not(build.was_cached);
    expect_build("work.cu", kernel_source, BUILD_OK);
    cr_expect(build.was_cached);
    expect_plain_ptx(" \"work.cu\"");

    for (int i = 0; i < 2; i++) {
        expect_error(replaced(kernel_source, "*= 2", "*= two"), 2,
                     "identifier \"two\" is undefined");
        cr_expect_eq(build.was_cached, i == 1);
    }
}

Test(build, works_with_plain_nvcc_an_odd_name_and_no_cache) {
    setenv("CUDALAB_PLAIN_NVCC", "1", 1);
    toolchain.cache = xformat("%s/below", scratch_write("a file", ""));
    expect_build("my $work (2).txt", kernel_source, BUILD_OK);
    expect_plain_ptx(" \"my $work (2).txt\"");
}

Test(build, places_errors_of_later_tools) {
    expect_error("void helper(int);\nextern \"C\" void go() {\n    helper(1);\n}\n", 3,
                 "helper(int)");
    expect_error("\n__global__ void tile(int *p) {\n    __shared__ int s[50000];\n"
                 "    s[p[0]] = p[1];\n    __syncthreads();\n    *p = s[p[2]];\n}\n",
                 2, "too much shared data");
}

Test(build, does_not_blame_the_student_for_a_broken_compiler) {
    const char *compiler =
        scratch_write("bin/g++", "#!/bin/sh\necho 'g++: no cc1plus' >&2\nexit 1\n");
    chmod(compiler, 0755);
    setenv("CUDALAB_HOST_CXX", compiler, 1);
    find_toolchain();
    expect_build("work.cu", kernel_source, BUILD_BROKEN);
    EXPECT_CONTAINS(build.messages.data, "cannot build even a correct program");
    cr_expect_eq(build.findings.count, 0);
}

static bool refuse(void *context) {
    (void)context;
    return false;
}

Test(build, can_be_cancelled) {
    BuildRequest request = {
        .submission = kernel_source, .submission_name = "a.cu", .keep_going = refuse};
    cr_expect_eq(build_program(&toolchain, &request, &build), BUILD_CANCELLED);
}

Test(build, explains_each_missing_entry_point) {
    const char *source = read_text(CUDALAB_SOURCE_DIR "/tests/run/programs/entry_points.cu");
    expect_build("work.cu", source, BUILD_OK);
    Symbols *symbols = symbols_open(&toolchain, build.program, source);
    static const struct {
        const char *name, *line, *fault;
    } cases[] = {{"exact", "exact(", NULL},
                 {"requalified", "requalified(", NULL},
                 {"declared_first", "// defined", NULL},
                 {"in_namespace", "in_namespace(", NULL},
                 {"overloaded", "// with C linkage", NULL},
                 {"mangled", "mangled(", "without extern \"C\""},
                 {"local", "local(", "static"},
                 {"inlined", "inlined(", "inline"},
                 {"doubles", "doubles(", "it is now `void doubles(double *x, size_t n)`"},
                 {"narrow", "narrow(", "signature"},
                 {"by_reference", "by_reference(", "signature"},
                 {"kernel", "kernel(", "GPU code"},
                 {"vector_scale", "vectorScale(", "`vectorScale`"},
                 {"promised", "promised(", "never defined"},
                 {"absent_altogether", NULL, "no function"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Findings findings = {0};
        SourcePlace place;
        char *prototype = xformat("void %s(const float *x, size_t n)", cases[i].name);
        cr_expect_eq(symbols_check_entry_point(symbols, prototype, &place, &findings),
                     !cases[i].fault, "%s", prototype);
        cr_expect_str_eq(place.file, "work.cu");
        cr_expect_eq(place.line, cases[i].line ? line_holding(source, cases[i].line) : 0, "%s",
                     prototype);
        if (cases[i].fault && findings.count)
            EXPECT_CONTAINS(findings.items[0].message, cases[i].fault);
    }
    symbols_close(symbols);
}

// ---- A new header that shadows an old one ----

static const char *const own_program[] = {"src/a.cu", "-Ifirst", "-isystem",
                                          "second",   "-Ilast",  NULL};

static int value_in_own_program(bool is_cached) {
    build_free(&build);
    build_program(&toolchain, &(BuildRequest){.arguments = own_program}, &build);
    cr_assert_eq(build.status, BUILD_OK, "%s", text_string(&build.messages));
    cr_expect_eq(build.was_cached, is_cached);
    const char *mark = "the value is ";
    Text program = {0};
    cr_assert(file_read(build.program, SIZE_MAX, &program));
    const char *found = memmem(program.data, program.length, mark, strlen(mark));
    return found ? atoi(found + strlen(mark)) : -1;
}

Test(build, notices_a_header_that_shadows_another) {
    cr_assert_eq(chdir(scratch_folder()), 0);
    scratch_write("src/a.cu", "#include \"lib/value.h\"\n"
                              "#if __has_include(\"../tuned.h\")\n#include \"../tuned.h\"\n#endif\n"
                              "#include <sysexits.h>\n"
                              "int main() { return puts(\"the value is \" VALUE); }\n");
    const char *const headers[] = {"second/lib/value.h", "first/lib/value.h", "src/lib/value.h",
                                   "tuned.h", "last/sysexits.h"};
    for (int i = 0; i < (int)COUNT_OF(headers); i++) {
        scratch_write(headers[i],
                      xformat("#include <cstdio>\n#undef VALUE\n#define VALUE \"%d\"\n", i));
        cr_expect_eq(value_in_own_program(false), i, "%s", headers[i]);
    }
    scratch_write("src/results.txt", "no header");
    value_in_own_program(true);
}

Test(build, notices_one_in_common_too) {
    toolchain.common = xstrdup(scratch_path("common"));
    folder_create(toolchain.common);
    expect_build("work.cu", "#include <sysexits.h>\n", BUILD_OK);
    scratch_write("common/sysexits.h", "#error shadowed\n");
    expect_build("work.cu", "#include <sysexits.h>\n", BUILD_REJECTED);
}
