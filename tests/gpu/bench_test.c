// `cudalab bench` on the card. No test here depends on how fast that is.
#include "support/support.h"

TestSuite(bench, .timeout = 900);

Test(bench, times_every_tuned_solution_against_its_ceiling) {
    Ran ran = RUN_CUDALAB("bench", "--fast", "--halve", "6", "--runs", "2", "--format", "json");
    EXPECT_STATUS(ran, 0);
    size_t i;
    json_t *labs = json_at(parse_json(ran.out), "labs"), *lab;
    cr_expect_geq(json_array_size(labs), 8);
    json_array_foreach(labs, i, lab) {
        double own = json_number_at(lab, "seconds.median");
        double ceiling = json_number_at(lab, "ceiling_seconds.median");
        cr_expect(own > 0 && ceiling > 0, "%s", ran.out);
        cr_expect_float_eq(json_number_at(lab, "share"), ceiling / own, 1e-6);
    }
}

// The simulator stops below this size.
static Ran bench_with(const char *old, const char *mistake) {
    const char *source = read_text(CUDALAB_SOURCE_DIR "/solutions/02-vector-add/fast.cu");
    const char *file = scratch_write("vector_add.cu", replaced(source, old, mistake));
    return RUN_CUDALAB("bench", "2", "--file", file, "--halve", "6", "--runs", "2");
}

Test(bench, refuses_work_that_is_left_out_at_the_large_size) {
    Ran ran = bench_with("if (i < n / 4)", "if (i < n / 4 && i != 1000000)");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "c[4000000] is wrong");
}

Test(bench, refuses_work_that_fails_on_the_simulator) {
    Ran ran = bench_with("if (i < n / 4)", "if (i <= n / 4)");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "out-of-bounds");
}

Test(bench, times_work_in_a_graph) {
    Ran ran = bench_with("add_kernel<<<blocks, THREADS>>>(d_a, d_b, d_c, n);",
                         "cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t replay;\n"
                         "cudaStreamCreate(&stream);\n"
                         "cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);\n"
                         "cudaMemsetAsync(d_c, 0, bytes, stream);\n"
                         "add_kernel<<<blocks, THREADS, 0, stream>>>(d_a, d_b, d_c, n);\n"
                         "cudaStreamEndCapture(stream, &graph);\n"
                         "cudaGraphInstantiate(&replay, graph, 0);\n"
                         "cudaGraphLaunch(replay, stream);\n"
                         "cudaStreamSynchronize(stream);\n"
                         "cudaGraphExecDestroy(replay); cudaGraphDestroy(graph);\n"
                         "cudaStreamDestroy(stream);");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "GB/s");
}

Test(bench, refuses_a_token_kernel_beside_the_cpu) {
    const char *source = read_text(CUDALAB_SOURCE_DIR "/solutions/07-transpose/fast.cu");
    source = replaced(source, "    size_t bytes =",
                      "if (rows == 8192 && cols == 8192) {\n"
                      "    transpose_kernel<<<1, 1>>>(nullptr, nullptr, 1, 0);\n"
                      "    for (int i = 0; i < rows * cols; i++)\n"
                      "        out[i % cols * rows + i / cols] = in[i];\n"
                      "    return;\n"
                      "}\n"
                      "size_t bytes =");
    Ran ran = RUN_CUDALAB("bench", "7", "--file", scratch_write("t.cu", source), "--runs", "1",
                          "--format", "json");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "cannot have done the work");
}
