// The CPU's side of explore's comparison. The simulator supplies the calls.
#include "fixture.h"
#include "judge/grade.h"
#include "judge/speed/cpu_time.h"
#include "support/support.h"

#include <math.h>

TestSuite(cpu_loop, .init = open_catalog, .timeout = 900);

typedef struct {
    CpuLoop loop;
    int right, wrong;
} Tally;

static CallInterest try_loop(void *context, const CallView *call) {
    Tally *tally = context;
    if (call->problem->elements)
        ++*(isnan(cpu_seconds(tally->loop, call->problem)) ? &tally->wrong : &tally->right);
    return SEE_NOTHING;
}

enum { SIZES = 3 };

// At the lab's small example, at odd sizes, and at its typical size.
static Tally tally_of(const Lab *lab, CpuLoop loop) {
    Instance sizes[SIZES] = {lab_instance(lab, false), lab_instance(lab, false),
                             lab_instance(lab, true)};
    for (size_t i = 0; i < lab->parameters.count; i++)
        sizes[1].values[i] = (sizes[1].values[i] | 1) + 2 * (int)(i == 0);
    Tally tally = {.loop = loop};
    Observer observer = {.context = &tally, .begin = try_loop};
    Submission solution = {
        .lab = lab, .path = lab_path(lab, true), .instances = sizes, .instance_count = SIZES};
    GradeOptions options = {
        .toolchain = &toolchain, .device = DEVICE_SIM, .seed = 1, .jobs = 1, .observer = &observer};
    grade_all(&options, &(Submissions){&solution, 1, 1});
    return tally;
}

// Its labs have a reference and a cpu_loop.c.
#define RELEASED_LAB CUDALAB_SOURCE_DIR "/tests/released/course/labs/03-reciprocal"

Test(cpu_loop, of_each_lab_is_timed) {
    LIST_FOR_EACH (lab, &catalog.labs)
        if (!equal((*lab)->id, "01-hello-threads"))
            cr_expect(tally_of(*lab, NULL).right == SIZES, "%s", (*lab)->id);
}

Test(cpu_loop, in_a_file_of_its_own_is_timed) {
    const Lab *lab = lab_load(RELEASED_LAB);
    CpuLoop loop;
    Text error = {0};
    cr_assert(cpu_loop_load(&toolchain, lab, &loop, &error) && loop, "%s", text_string(&error));
    cr_expect(tally_of(lab, loop).right == SIZES);
}

static void skip_the_last(const Argument *arguments, void *result) {
    for (size_t i = 0; i + 1 < arguments[0].columns; i++)
        ((float *)result)[i] = 1 / arguments[0].floats[i];
}

Test(cpu_loop, that_is_wrong_gets_no_time) {
    Tally tally = tally_of(lab_load(RELEASED_LAB), skip_the_last);
    cr_expect(tally.wrong == SIZES);
}

Test(cpu_loop, that_is_missing_leaves_the_reference_to_be_timed) {
    Tally tally = tally_of(lab_load(RELEASED_LAB), NULL);
    cr_expect(tally.right == SIZES);
}

Test(cpu_loop, that_does_not_build_is_named) {
    scratch_write("lab/" CPU_LOOP_FILE, "void cpu_loop(void) { oops }\n");
    CpuLoop loop;
    Text error = {0};
    cr_expect_not(cpu_loop_load(&toolchain, &(Lab){.id = "lab", .folder = scratch_path("lab")},
                                &loop, &error));
    EXPECT_CONTAINS(text_string(&error), "lab/" CPU_LOOP_FILE);
}
