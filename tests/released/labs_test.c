// Labs that were written against the first release. Never edit course/: it stands for the labs of
// instructors, who do not either.
#include "lab/check_module.h"
#include "speed/cpu_loop.h"
#include "speed/workload.h"
#include "support/support.h"

#define COURSE CUDALAB_SOURCE_DIR "/tests/released/course"

static json_t *grade(const char *lab, const char *source) {
    const char *file = scratch_write("work.cu", source);
    Ran ran = RUN_CUDALAB("grade", xformat(COURSE "/labs/%s", lab), "--file", file, "--device",
                          "sim", "--format", "json");
    cr_assert_lt(ran.status, 2, "%s%s", ran.out, ran.err);
    return json_at(parse_json(ran.out), "labs.0");
}

static const Lab *load(const char *id) {
    const Lab *lab = lab_load(xformat(COURSE "/labs/%s", id));
    cr_assert_null(lab->problem, "%s", lab->problem);
    return lab;
}

static const char *solution_of(const char *id) {
    return read_text(lab_path(load(id), true));
}

static void expect_pass(const char *id, const char *revision) {
    json_t *verdict = grade(id, solution_of(id));
    cr_expect_str_eq(json_text_at(verdict, "status"), "pass", "%s", json_dumps(verdict, 0));
    cr_expect_str_eq(json_text_at(verdict, "revision"), revision);
}

Test(labs, solutions_pass_under_the_released_revisions) {
    expect_pass("01-hello-threads", "03aab3022e89");
    expect_pass("03-reciprocal", "733bc9d4a2b7");
    expect_pass("08-reduction", "622bff090563");
    expect_pass("11-histogram", "1eea4a797d4e");
    expect_pass("90-positional", "519e01d7a7dc");
}

static json_t *finding_after(const char *old, const char *new) {
    json_t *verdict = grade("90-positional", replaced(solution_of("90-positional"), old, new));
    cr_expect_str_eq(json_text_at(verdict, "status"), "fail");
    return json_at(verdict, "findings.0");
}

Test(labs, what_is_given_by_position_decides_verdicts) {
    EXPECT_CONTAINS(json_text_at(finding_after("2 *", "3 *"), "message"), "Each is tripled.");
    cr_expect_str_eq(json_text_at(finding_after("(n + 63) / 64, 64", "(n + 31) / 32, 32"), "id"),
                     "launch-shape");
    const char *read_twice = "((const volatile float *)in)[i] + ((const volatile float *)in)[i]";
    cr_expect_str_eq(json_text_at(finding_after("2 * in[i]", read_twice), "id"), "excess-traffic");
}

Test(labs, explore_makes_their_instances) {
    Ran ran = RUN_CUDALAB("explore", COURSE "/labs/90-positional", "--solutions", "--device", "sim",
                          "--n", "70");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.out, "70 of 70 elements agree");
}

static void *symbol_of(const char *id, const char *file, const char *symbol) {
    Toolchain toolchain;
    Text error = {0};
    cr_assert(toolchain_find(&toolchain, &error));
    void *address = lab_module_symbol(&toolchain, load(id), file, symbol, &error);
    cr_assert(address, "%s", text_string(&error));
    return address;
}

// All that `bench` and `explore` ask of a lab but the times: its workload accepts its own loop's
// result, and no other.
static void try_workload(const char *id, Ceiling ceiling) {
    Workload workload = ((__typeof__(speed_workload) *)symbol_of(id, "speed.c", "speed_workload"))(
        WORKLOAD_MOST_HALVINGS);
    cr_expect(workload.ceiling == ceiling && workload.target > 0 && workload.target <= 1, "%s", id);
    Argument *in = &workload.arguments[0], *out = &workload.arguments[1];
    cr_assert(in->role == ROLE_INPUT && out->role == ROLE_RESULT, "%s", id);
    float *inputs = xcalloc(in->columns, sizeof *inputs), *result = xcalloc(out->columns, 4);
    for (size_t i = 0; i < in->columns; i++)
        inputs[i] = 2;
    in->values = inputs;
    Slice slice = {.arguments = workload.arguments, .values = result, .to = out->columns};
    cr_expect_lt(workload.find_wrong(&slice), slice.to, "%s", id);
    ((__typeof__(cpu_loop) *)symbol_of(id, "cpu_loop.c", "cpu_loop"))(workload.arguments, result);
    cr_expect_eq(workload.find_wrong(&slice), slice.to, "%s", id);
    free(inputs), free(result);
}

Test(labs, workloads_and_loops_agree) {
    try_workload("03-reciprocal", CEILING_COPY);
    try_workload("08-reduction", CEILING_CUB_SUM);
    try_workload("11-histogram", CEILING_CUB_HISTOGRAM);
    try_workload("90-positional", CEILING_COPY);
}
