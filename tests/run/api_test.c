// The runtime API's conformance programs must print on the simulator what they printed on a GPU.
#include "conformance/record.h"
#include "support/support.h"

// The records are from CUDA 13, which changed the error for a launch's shape.
static const char *as_in_cuda_13(const char *output) {
    static const char earlier[] = "cudaErrorInvalidConfiguration";
    bool is_cuda_12 = strstr(RUN_CUDALAB("nvcc", "--version").out, "release 12.");
    while (is_cuda_12 && strstr(output, earlier))
        output = replaced(output, earlier, "cudaErrorInvalidValue");
    return output;
}

static Ran replay(const char *name) {
    Ran ran = RUN_CUDALAB("run", conformance_program(name));
    expect_record(name, as_in_cuda_13(ran.out), ran.err);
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

Test(api, refuses_the_settings_that_a_gpu_refuses) {
    replay("api_settings");
}

// Here the kernel is always done, so the finding tells whether a call has waited for it.
Test(api, waits_where_a_gpu_does) {
    static const char mark[] = "; waits: ";
    const char *path = conformance_program("api_waits");
    char *printed = xstrdup(RUN_CUDALAB("run", path, "--report", "report.json").out);
    json_t *findings = json_at(parse_json(read_text(scratch_path("report.json"))), "findings");
    char *source = xstrdup(read_text(path)), *answer = printed;
    size_t found = 0;
    for (int line = 1; source; line++) {
        if (!starts_with(strsep(&source, "\n"), "    AFTER_KERNEL"))
            continue;
        answer = strstr(answer, mark);
        cr_assert(answer, "line %d printed nothing", line);
        answer += strlen(mark);
        json_t *next = json_array_get(findings, found);
        if (json_number_at(next, "line") == line && equal(json_text_at(next, "id"), "missing-sync"))
            *answer = '0', found++;
    }
    expect_record("api_waits", printed, "");
    cr_expect_eq(found, json_array_size(findings), "%s", json_dumps(findings, 0));
}

Test(api, builds_graphs_as_a_gpu_does) {
    replay("api_graphs");
}
