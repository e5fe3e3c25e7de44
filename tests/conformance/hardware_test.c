// Records the conformance programs again, on this machine's GPU, and compares the two records.
#include "base/files.h"
#include "record.h"
#include "support/support.h"

#include <glob.h>
#include <stdlib.h>

static bool has_gpu(void) {
    const char *query = "nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader";
    Ran ran = run_program(&(Invocation){.arguments = WORDS("/bin/sh", "-c", query)});
    return ran.status == 0 && strtod(ran.out, NULL) >= 8;
}

Test(hardware, still_prints_the_records) {
    if (!getenv("CUDALAB_REQUIRE_GPU") && !has_gpu()) {
        cr_log_warn("skipped: no GPU of compute capability 8.0 or later");
        cr_skip_test();
    }
    Ran ran = run_program(&(Invocation){
        .arguments = WORDS(CONFORMANCE_FOLDER "/record.sh", scratch_path("records")),
        .environment = WORDS("NVCC=" CUDALAB_NVCC, "NVCC_CCBIN=" CUDALAB_HOST_CXX),
    });
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    glob_t found;
    cr_assert_eq(glob(scratch_path("records/*.txt"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = path_name(found.gl_pathv[i]);
        if (!equal(name, "device.txt"))
            expect_record(replaced(name, ".txt", ""), read_text(found.gl_pathv[i]), "");
    }
    globfree(&found);
}
