// Mistakes that begin past the simulator's largest size, so that only the GPU can report them.
#include "support/support.h"

TestSuite(grading, .timeout = 600);

static const char correct[] =
    "#include <cstdlib>\n"
    "__global__ void add(const float *a, const float *b, float *c, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) c[i] = a[i] + b[i];\n"
    "}\n"
    "extern \"C\" void vector_add(const float *a, const float *b, float *c, int n) {\n"
    "    bool large = n > 1 << 22;\n"
    "    size_t bytes = n * sizeof(float);\n"
    "    float *d_a, *d_b, *d_c;\n"
    "    cudaMalloc(&d_a, bytes);\n"
    "    cudaMalloc(&d_b, bytes);\n"
    "    cudaMalloc(&d_c, bytes);\n"
    "    cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);\n"
    "    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);\n"
    "    int threads = 256;\n"
    "    add<<<(n + threads - 1) / threads, threads>>>(d_a, d_b, d_c, n);\n"
    "    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);\n"
    "    cudaFree(d_a);\n"
    "    cudaFree(d_b);\n"
    "    cudaFree(d_c);\n"
    "}\n";

// `blamed` is a part of the line at fault, or NULL if any line will do.
static void expect_from_gpu(const char *old, const char *mistake, const char *id,
                            const char *blamed, const char *message) {
    const char *source = replaced(correct, old, mistake);
    const char *file = scratch_write("vector_add.cu", source);
    Ran simulated = RUN_CUDALAB("grade", "2", "--file", file, "--device", "sim");
    EXPECT_STATUS(simulated, 0);
    Ran ran = RUN_CUDALAB("grade", "2", "--file", file, "--device", "gpu", "--format", "json");
    EXPECT_STATUS(ran, 1);
    json_t *lab = json_at(parse_json(ran.out), "labs.0");
    cr_expect_str_eq(json_text_at(lab, "devices.1"), "gpu");
    cr_expect_str_eq(json_text_at(lab, "findings.0.id"), id, "%s", ran.out);
    EXPECT_CONTAINS(json_text_at(lab, "findings.0.message"), message);
    cr_expect_null(json_at(lab, "findings.1"), "one cause, several findings: %s", ran.out);
    if (blamed)
        cr_expect_eq(json_number_at(lab, "findings.0.line"), line_holding(source, blamed), "%s",
                     ran.out);
}

Test(grading, passes_the_correct_twin) {
    const char *file = scratch_write("vector_add.cu", correct);
    Ran ran = RUN_CUDALAB("grade", "2", "--file", file, "--device", "gpu", "--format", "json");
    EXPECT_STATUS(ran, 0);
    cr_expect_str_eq(json_text_at(parse_json(ran.out), "labs.0.devices.1"), "gpu");
}

Test(grading, reports_a_wrong_result) {
    expect_from_gpu("a[i] + b[i]", "a[i] + b[i % (1 << 22)]", "wrong-result", NULL, "4194304");
}

Test(grading, reports_an_invalid_launch) {
    expect_from_gpu("= 256", "= large ? 2048 : 256", "invalid-launch", "<<<", "2048");
}

Test(grading, reports_a_kernels_fault) {
    expect_from_gpu("d_c, n);", "large ? nullptr : d_c, n);", "out-of-bounds", "<<<", "add");
}

Test(grading, reports_a_crash) {
    expect_from_gpu("    int threads", "    if (large) *(volatile int *)0 = 1;\n    int threads",
                    "crash", "volatile", "");
}

Test(grading, reports_a_leak) {
    expect_from_gpu("cudaFree(d_b)", "if (!large) cudaFree(d_b)", "leak", "&d_b", "d_b");
}

Test(grading, checks_the_launch_rules) {
    expect_from_gpu("/ threads,", "/ threads * (large ? 3 : 1),", "grid-too-large", "<<<", "");
}

Test(grading, does_not_go_green_without_the_card) {
    Ran ran = run_program(&(Invocation){
        .arguments = WORDS(CUDALAB_PROGRAM, "grade", "1", "--solutions", "--device", "gpu"),
        .environment = WORDS("CUDA_VISIBLE_DEVICES=")});
    EXPECT_STATUS(ran, 2);
}
