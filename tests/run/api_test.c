// The runtime API's conformance programs must print on the simulator what they printed on a GPU.
#include "support/support.h"

#define FOLDER CUDALAB_SOURCE_DIR "/tests/conformance"

// The records are from CUDA 13, which changed the error for a launch's shape.
static char *as_in_cuda_13(const char *output) {
    static const char earlier[] = "cudaErrorInvalidConfiguration";
    if (!strstr(RUN_CUDALAB("nvcc", "--version").out, "release 12."))
        return xstrdup(output);
    Text text = {0};
    for (const char *found; (found = strstr(output, earlier)); output = found + strlen(earlier))
        text_printf(&text, "%.*scudaErrorInvalidValue", (int)(found - output), output);
    text_append(&text, output);
    return xstrdup(text_string(&text));
}

static Ran replay(const char *name) {
    Ran ran = RUN_CUDALAB("run", xformat(FOLDER "/programs/%s.cu", name));
    char *record = xstrdup(read_text(xformat(FOLDER "/records/%s.txt", name)));
    char *output = as_in_cuda_13(ran.out);
    while (record && output) {
        const char *recorded = strsep(&record, "\n"), *printed = strsep(&output, "\n");
        cr_expect(equal(recorded, printed), "recorded: %s\n printed: %s", recorded, printed);
    }
    cr_expect(!record && !output, "%s and its record differ in length:\n%s", name, ran.err);
    return ran;
}

Test(api, returns_the_errors_of_a_gpu) {
    replay("api_errors");
}

Test(api, faults_stick_as_on_a_gpu) {
    replay("api_faults");
}

Test(api, does_the_work_of_a_gpu) {
    Ran ran = replay("api_work");
    EXPECT_STATUS(ran, 0);
}

Test(api, builds_graphs_as_a_gpu_does) {
    replay("api_graphs");
}
