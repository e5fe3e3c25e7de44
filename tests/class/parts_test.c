// Submissions of several files, beside the course's own. Which files belong is tested without a
// compiler in assembly_test.c.
#include "base/files.h"
#include "fixture.h"

#include <glob.h>

#define ONLY_ADD "{\"version\": 1, \"labs\": [\"" ADD "\"]}"
#define LAB "course/labs/" ADD "/"
#define IN_COURSE(...) RUN_CUDALAB(__VA_ARGS__, "--labs", "course/labs")

static const char host[] =
    "#include <upload.h>\n"
    "#include \"add.cuh\"\n"
    "extern \"C\" void vector_add(const float *a, const float *b, float *c, int n) {\n"
    "    float *x = upload(a, n), *y = upload(b, n);\n"
    "    float *z = upload(a, n);\n"
    "    add<<<(n + WIDTH - 1) / WIDTH, WIDTH>>>(x, y, z, n);\n"
    "    cudaMemcpy(c, z, n * sizeof(float), cudaMemcpyDeviceToHost);\n"
    "    cudaFree(x), cudaFree(y), cudaFree(z);\n"
    "}\n";
static const char kernel[] = "__global__ void add(float *a, float *b, float *c, int n) {\n"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                             "    if (i < n)\n"
                             "        c[i] = a[i] + b[i];\n"
                             "}\n";
static const char empty_kernel[] = "__global__ void add(float *a, float *b, float *c, int n) {}\n";

static void add_fields(const char *fields) {
    const char *manifest = read_text(scratch_path(LAB "lab.json"));
    scratch_write(LAB "lab.json",
                  replaced(manifest, "\"title\"", xformat("%s, \"title\"", fields)));
}

// The student's work is the kernel, in a header.
static void make_lab(void) {
    make_course(ONLY_ADD);
    add_fields(
        "\"files\": [\"add.cuh\"], \"sources\": [\"../../lib/*.cpp\"], "
        "\"include\": [\"../../lib\"], \"flags\": [\"-DWIDTH=128\"], \"libraries\": [\"m\"]");
    scratch_write("course/lib/upload.h", "float *upload(const float *values, int n);\n");
    scratch_write("course/lib/upload.cpp",
                  "#include <cuda_runtime_api.h>\n"
                  "float *upload(const float *values, int n) {\n"
                  "    void *copy;\n"
                  "    cudaMalloc(&copy, n * sizeof(float));\n"
                  "    cudaMemcpy(copy, values, n * sizeof(float), cudaMemcpyHostToDevice);\n"
                  "    return (float *)copy;\n"
                  "}\n");
    scratch_write(LAB "vector_add.cu", host);
    scratch_write(LAB "add.cuh", empty_kernel);
    Ran recorded = IN_COURSE("selftest", "--record-starters");
    EXPECT_CONTAINS(recorded.out, "add.cuh: recorded as the starter");
}

Test(parts, a_class_is_graded_with_each_students_own_files) {
    make_lab();
    const char *wrong = replaced(kernel, "i < n", "i <= n");
    scratch_write("class/ann_1_11_vector_add-1.cu", host);
    scratch_write("class/ann_1_12_add-1.cuh", kernel);
    scratch_write("class/ann_1_13_upload.h", "#error not the course's\n");
    write_zip("class/bob_2_21_work.zip",
              ZIP(MEMBER("lab/vector_add.cu", host), MEMBER("lab/add.cuh", "#include \"../k.h\"\n"),
                  MEMBER("k.h", wrong), MEMBER("other/add.cuh", kernel),
                  MEMBER("next/saxpy.cu", "")));
    scratch_write("class/cat_3_31_vector_add.cu", host);
    scratch_write("class/cat_3_32_add.cuh", "#include \"forgotten.cuh\"\n");
    scratch_write("class/dan_4_41_vector_add.cu", host);
    scratch_write("class/dan_4_42_add.cuh", empty_kernel);
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann_1,10,10\nbob_2,7,7\ncat_3,0,0\ndan_4,0,0\n");
    EXPECT_CONTAINS(result("attention.txt"), "cat_3, " ADD ": add.cuh includes forgotten.cuh");
    EXPECT_LACKS(result("attention.txt"), "saxpy.cu");
    EXPECT_CONTAINS(result("attention.txt"), "scored 0 (1)\n  dan_4");
    EXPECT_CONTAINS(result("reports/ann_1/report.json"), "Your upload.h differs");
    cr_expect_str_eq(result("reports/ann_1/" ADD "/add-1.cuh"), kernel);

    json_t *bob = json_at(parse_json(result("reports/bob_2/report.json")), "labs.0");
    cr_expect_str_eq(json_text_at(bob, "findings.0.file"), "../k.h");
    cr_expect_eq(json_number_at(bob, "findings.0.line"), 4);
    // The course's function allocates, but the student's line asked for it.
    cr_expect_str_eq(json_text_at(bob, "findings.0.related.file"), "vector_add.cu");
    cr_expect_eq(json_number_at(bob, "findings.0.related.line"), 4);
    EXPECT_CONTAINS(result("reports/bob_2/report.html"), "class=\"line blamed\" id=\"" ADD "-file");
    Ran again = IN_COURSE("grade", ADD, "--file", "out/reports/bob_2/" ADD);
    EXPECT_CONTAINS(again.out, "out/reports/bob_2/" ADD "/k.h:4:");
    EXPECT_CONTAINS(again.out, "c[i] = a[i] + b[i];");

    scratch_write("mail/vector_add.cu", host);
    scratch_write("mail/add.cuh", kernel);
    RUN_CLASS("class", "--student", "cat_3", "--lab", ADD, "--file", "mail/vector_add.cu");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "ann_1,10,10\nbob_2,7,7\ncat_3,10,10\ndan_4,0,0\n");
}

Test(parts, the_tools_follow_every_file_of_a_lab) {
    make_lab();
    EXPECT_STATUS(IN_COURSE("handout", "--out", "given"), 0);
    scratch_write("course/solutions/" ADD "/vector_add.cu", host);
    scratch_write("course/solutions/" ADD "/add.cuh", kernel);
    cr_expect(file_exists(scratch_path("given/lib/upload.cpp")));
#define AS_STUDENT(...) RUN_CUDALAB(__VA_ARGS__, "--labs", "given/labs")
    EXPECT_CONTAINS(AS_STUDENT("grade").out, "todo");
    const char *work = "#include \"more/mine.h\"\n";
    scratch_write("given/labs/" ADD "/add.cuh", work);
    scratch_write("given/labs/" ADD "/more/mine.h", "\nint broken = ;\n");
    EXPECT_CONTAINS(AS_STUDENT("progress").out, ADD "/more/mine.h:2 (compile-error)");
    EXPECT_CONTAINS(AS_STUDENT("hint", ADD).out, "on line 2 of more/mine.h");
    EXPECT_CONTAINS(AS_STUDENT("grade", "--format", "github").out, ADD "/more/mine.h,line=2");
    scratch_write("given/labs/" ADD "/more/mine.h", kernel);
    EXPECT_STATUS(AS_STUDENT("pack", "--out", "eve.zip"), 0);
    cr_assert(folder_create(scratch_path("class")));
    cr_assert_eq(rename(scratch_path("eve.zip"), scratch_path("class/eve.zip")), 0);
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "eve,10,10\n");

    scratch_write(LAB "add.cuh", xformat("// TODO\n%s", empty_kernel));
    IN_COURSE("selftest", "--record-starters");
    EXPECT_STATUS(IN_COURSE("handout", "--out", "given"), 0);
    cr_expect_str_eq(read_text(scratch_path("given/labs/" ADD "/add.cuh")), work);
    EXPECT_STATUS(AS_STUDENT("reset", ADD), 0);
    cr_expect_str_eq(read_text(scratch_path("given/labs/" ADD "/add.cuh.old1")), work);
    EXPECT_CONTAINS(read_text(scratch_path("given/labs/" ADD "/add.cuh")), "// TODO");
}

Test(parts, a_mistake_is_a_folder_with_what_differs_from_the_solution) {
    make_lab();
    scratch_write("course/solutions/" ADD "/vector_add.cu", host);
    scratch_write("course/solutions/" ADD "/add.cuh", kernel);
    scratch_write(
        "course/solutions/" ADD "/mistakes/minus/add.cuh",
        xformat("// expect: wrong-result\n%s", replaced(kernel, "+ b[i];", "- b[i]; // <-")));
    Ran ran = IN_COURSE("selftest");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "3 of 3 files");
}

Test(parts, device_code_links_across_the_files_that_are_needed) {
    make_course(ONLY_ADD);
    const char *calling =
        replaced(replaced(solution(), "a[i] + b[i];", "plus(a[i], b[i]);"), "__global__",
                 "__device__ float plus(float, float);\n__global__");
    scratch_write("work/vector_add.cu", calling);
    scratch_write("work/vector_add_old.cu",
                  xformat("%s\n__device__ float plus(float a, float b) { return 0; }\n", calling));
    scratch_write("work/unfinished.cu", "this is no program\n");
    scratch_write("work/src/my sum.cu",
                  "__device__ float plus(float a, float b) { return a + b; }\n");
    Ran ran = IN_COURSE("grade", "--file", "work/vector_add.cu", "--format", "json");
    EXPECT_STATUS(ran, 0);
    json_t *files = json_at(parse_json(ran.out), "labs.0.files");
    cr_expect_eq(json_array_size(files), 2);
    cr_expect_str_eq(json_text_at(files, "1"), "work/src/my sum.cu");
}

Test(parts, an_entry_point_may_be_in_common) {
    make_course(ONLY_ADD);
    scratch_write("course/common/given/all.cuh",
                  replaced(solution(), "#include \"../../common/cuda_check.h\"",
                           "#include <cstdio>\n#define CUDA_CHECK(call) call"));
    scratch_write("work.cu", "#include \"given/all.cuh\"\n");
    EXPECT_STATUS(IN_COURSE("grade", "--file", "work.cu"), 0);
}

Test(parts, a_fault_of_the_courses_sources_is_not_the_students) {
    make_lab();
    scratch_write("course/lib/upload.cpp", "int broken = ;\n");
    scratch_write(LAB "add.cuh", kernel);
    Ran ran = IN_COURSE("grade");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.out, "../../lib/upload.cpp:1:");
}

static void empty_state_file(const char *pattern) {
    glob_t found = {0};
    cr_assert_eq(glob(scratch_path(pattern), 0, NULL, &found), 0);
    cr_assert(file_write(found.gl_pathv[0], "{\"version\": 1}", strlen("{\"version\": 1}")));
}

Test(parts, a_state_file_without_its_fields_gives_nobody_0) {
    make_course(ONLY_ADD);
    scratch_write("class/a/vector_add.cu", solution());
    scratch_write("later/b/vector_add.cu", not_a_program("b"));
    RUN_CLASS("class");
    empty_state_file("out/.state/verdicts/*.json");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "a,10,10\n");
    empty_state_file("out/.state/students/a.json");
    Ran ran = RUN_CLASS("later");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "students/a.json is damaged");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "a,10,10\n");
    EXPECT_CONTAINS(result("attention.txt"), "The record of a was damaged");
    empty_state_file("out/.state/class.json");
    ran = RUN_CLASS("class");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "class.json is damaged");
    EXPECT_GRADES(HEADER "a,10,10\n");
}
