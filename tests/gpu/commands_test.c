// What explore, profile, devices and doctor show of the card. No test depends on its speed.
#include "host/gpu/probe.h"
#include "support/support.h"

#include <stdlib.h>

static Gpu gpu;

static void find_gpu(void) {
    Toolchain toolchain;
    cr_assert(toolchain_find(&toolchain, &(Text){0}));
    cr_assert_eq(gpu_probe(&toolchain, &gpu), GPU_USABLE);
    if (!gpu.cupti)
        cr_skip_test("no CUPTI");
}

TestSuite(commands, .init = find_gpu, .timeout = 900);

// The start of the first line that holds `part`, which must be there.
static const char *row_holding(const char *text, const char *part) {
    const char *row = strstr(text, part);
    cr_assert(row, "expected \"%s\" in:\n%s", part, text);
    while (row > text && row[-1] != '\n')
        row--;
    return row;
}

// Reads a cell such as "2.50 ms", and moves past it.
static double take_seconds(const char **cell) {
    char *unit;
    double value = strtod(*cell, &unit);
    cr_assert(unit != *cell && *unit++ == ' ', "no time in: %s", *cell);
    *cell = strchr(unit, 's') + 1;
    return value * (*unit == 'u' ? 1e-6 : *unit == 'm' ? 1e-3 : 1);
}

Test(commands, explore_times_a_ladder_of_sizes) {
    Ran ran = RUN_CUDALAB("explore", "2", "--solutions");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, xformat("Times on the %s", gpu.limits.name));
    EXPECT_CONTAINS(ran.out, "Without the copies, ");
    EXPECT_CONTAINS(ran.out, "With the copies, ");
    EXPECT_CONTAINS(ran.out, "The CPU runs a plain loop");

    const char *largest = "16,777,216", *cell = strstr(row_holding(ran.out, largest), largest);
    cell += strlen(largest);
    double cpu = take_seconds(&cell), kernels = take_seconds(&cell);
    double with_copies = take_seconds(&cell), whole_call = take_seconds(&cell);
    cr_expect(cpu > 0 && 0 < kernels && kernels < with_copies && with_copies <= whole_call, "%s",
              ran.out);
}

Test(commands, explore_times_each_launch_shape) {
    Ran ran = RUN_CUDALAB("explore", "4", "--solutions", "--sweep", "--device", "gpu");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "n = 1048576");
    EXPECT_CONTAINS(row_holding(ran.out, "whole call"), "threads");
    EXPECT_LACKS(ran.out, "Without the copies");
}

Test(commands, explore_and_profile_take_the_first_thirteen_labs) {
    for (int lab = 1; lab <= 13; lab++) {
        Ran explored = RUN_CUDALAB("explore", xformat("%d", lab), "--solutions", "--device", "gpu");
        EXPECT_STATUS(explored, 0);
        EXPECT_CONTAINS(explored.out, "whole call");
        Ran profiled = RUN_CUDALAB("profile", xformat("%d", lab), "--solutions");
        EXPECT_STATUS(profiled, 0);
        EXPECT_CONTAINS(profiled.out, "On the GPU, by its own clock");
    }
}

Test(commands, explore_times_no_wrong_program) {
    const char *source = read_text(CUDALAB_SOURCE_DIR "/solutions/02-vector-add/vector_add.cu");
    const char *file = scratch_write("vector_add.cu", replaced(source, "i < n", "i <= n"));
    Ran ran = RUN_CUDALAB("explore", "2", "--file", file, "--device", "gpu");
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "out-of-bounds");
    EXPECT_LACKS(ran.out, "whole call");
}

#define RELEASED CUDALAB_SOURCE_DIR "/tests/released/course"

Test(commands, explore_takes_a_labs_own_cpu_loop_or_else_its_reference) {
    static const char *const files[] = {"lab.json", "check.c"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(xformat("labs/03-reciprocal/%s", files[i]),
                      read_text(xformat(RELEASED "/labs/03-reciprocal/%s", files[i])));
    scratch_write("labs/03-reciprocal/reciprocal.cu", "");
    const char *solution = CUDALAB_SOURCE_DIR "/solutions/03-reciprocal/reciprocal.cu";
    const Invocation explore = {.arguments =
                                    WORDS(CUDALAB_PROGRAM, "explore", "3", "--n", "100", "--labs",
                                          "labs", "--file", solution, "--device", "gpu")};
    Ran ran = run_program(&explore);
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "The CPU runs the lab's reference");

    const char *loop = read_text(RELEASED "/labs/03-reciprocal/cpu_loop.c");
    scratch_write("labs/03-reciprocal/cpu_loop.c", replaced(loop, "1 / in[i]", "2 / in[i]"));
    ran = run_program(&explore);
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "cpu_loop.c disagrees with check.c when n = 100");
}

static void expect_activity(const char *profile, const char *name, long calls) {
    const char *cell = strchr(row_holding(profile, name), '%');
    cr_assert(cell++, "%s", profile);
    cr_expect_gt(take_seconds(&cell), 0, "%s in:\n%s", name, profile);
    cr_expect_eq(strtol(cell, NULL, 10), calls, "%s in:\n%s", name, profile);
}

Test(commands, profile_counts_a_programs_kernels_copies_and_calls) {
    const char *file = scratch_write(
        "program.cu", "__global__ void increment(int *count) { ++*count; }\n"
                      "int main() {\n"
                      "    int count = 0, *d_count;\n"
                      "    cudaMalloc(&d_count, sizeof count);\n"
                      "    cudaMemcpy(d_count, &count, sizeof count, cudaMemcpyHostToDevice);\n"
                      "    for (int i = 0; i < 3; i++) increment<<<1, 1>>>(d_count);\n"
                      "    cudaMemcpy(&count, d_count, sizeof count, cudaMemcpyDeviceToHost);\n"
                      "    cudaFree(d_count);\n"
                      "    return count != 3;\n"
                      "}\n");
    Ran ran = RUN_CUDALAB("profile", file);
    EXPECT_STATUS(ran, 0);
    expect_activity(ran.out, "increment", 3);
    expect_activity(ran.out, "[copy to the GPU]", 1);
    expect_activity(ran.out, "[copy from the GPU]", 1);
    expect_activity(ran.out, "cudaMemcpy", 2);
    EXPECT_LACKS(RUN_CUDALAB("profile", file, "--device", "sim").out, "by its own clock");
}

Test(commands, profile_leaves_out_a_labs_warm_up) {
    Ran ran = RUN_CUDALAB("profile", "2", "--solutions");
    EXPECT_STATUS(ran, 0);
    expect_activity(ran.out, "[copy to the GPU]", 2);
    expect_activity(ran.out, "cudaMalloc", 3);
}

Test(commands, profile_compares_measured_times_beside_the_counts) {
    Ran ran = RUN_CUDALAB("profile", "7", "--solutions", "--against", "fast");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "kernel time, measured");
    EXPECT_CONTAINS(ran.out, "global sectors");
    EXPECT_CONTAINS(ran.out, "Measured in one run on the GPU");
    ran = RUN_CUDALAB("profile", "7", "--solutions", "--rows", "64", "--predict", "h200");
    EXPECT_CONTAINS(ran.out, "not measured");
    EXPECT_LACKS(ran.out, "by its own clock");
}

Test(commands, devices_and_doctor_name_the_card) {
    json_t *devices =
        json_at(parse_json(RUN_CUDALAB("devices", "--format", "json").out), "devices");
    json_t *card = json_array_get(devices, json_array_size(devices) - 1);
    cr_expect_str_eq(json_text_at(card, "name"), gpu.limits.name);
    cr_expect(json_is_false(json_at(card, "simulated")) && json_is_true(json_at(card, "usable")));
    cr_expect_eq(json_number_at(card, "multiprocessors"), gpu.limits.multiprocessors);

    const char *table = RUN_CUDALAB("devices").out;
    cr_expect_leq(strcspn(table, "\n"), 80, "%s", table);

    Ran doctor = RUN_CUDALAB("doctor");
    EXPECT_STATUS(doctor, 0);
    EXPECT_CONTAINS(doctor.out, gpu.limits.name);
}

Test(commands, calibrate_writes_a_file_that_predicts) {
    Ran ran = RUN_CUDALAB("calibrate", "--out", "card.json");
    EXPECT_STATUS(ran, 0);
    ran =
        RUN_CUDALAB("run", CUDALAB_SOURCE_DIR "/tests/predict/bounds.cu", "--predict", "card.json");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.err, gpu.limits.name);
}
