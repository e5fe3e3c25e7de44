// cuBLAS and cuRAND compute what they should. Their findings are in mistakes_test.c.
#include "run/libraries.h"

#include "base/files.h"
#include "conformance/record.h"
#include "host/build/paths.h"
#include "support/support.h"

#include <dlfcn.h>

void skip_without_libraries(void) {
    Toolchain toolchain;
    cr_assert(toolchain_find(&toolchain, &(Text){0}));
    size_t headers = toolchain.library_includes.count +
                     file_exists(xformat("%s/cublas_v2.h", toolchain.cuda_include)) +
                     file_exists(xformat("%s/curand.h", toolchain.cuda_include));
    if (headers < 2 ||
        !dlopen(toolchain_shared_library(&toolchain, "openblas", "libopenblas.so.0"), RTLD_LAZY) ||
        !dlopen(toolchain_shared_library(&toolchain, "curand", "libcurand.so.10"), RTLD_LAZY))
        cr_skip_test("needs ./cudalab libraries");
}

// Status 0 also says that there is no error finding.
static void replay(const char *name) {
    skip_without_libraries();
    Ran ran = RUN_CUDALAB("run", conformance_program(name), "--no-advice");
    expect_record(name, ran.out, ran.err);
    EXPECT_STATUS(ran, 0);
}

Test(libraries, cublas_answers_as_on_a_gpu) {
    replay("cublas");
}

Test(libraries, curand_draws_the_numbers_of_a_gpu) {
    replay("curand");
}

Test(libraries, are_no_way_round_a_labs_rules) {
    const char *path =
        scratch_write("vector_add.cu", "extern \"C\" int cublasCreate_v2(void **);\n"
                                       "extern \"C\" void vector_add(const float *, const float *, "
                                       "float *, int) { void *h; cublasCreate_v2(&h); }\n");
    json_t *report = parse_json(
        RUN_CUDALAB("grade", "2", "--file", path, "--device", "sim", "--format", "json").out);
    cr_expect_str_eq(json_text_at(report, "labs.0.status"), "error");
    cr_expect_str_eq(json_text_at(report, "labs.0.findings.0.id"), "unsupported");
}
