#include "judge/speed/runner.h"

#include "base/files.h"
#include "base/source.h"
#include "host/gpu/record.h"

enum { SECONDS_FOR_A_CALL = 120 };

static const struct {
    const char *name, *file;
    const char *header;  // that it needs of the toolkit, or NULL
    const char *library; // likewise
    const char *package; // on conda-forge
} ceilings[CEILING_COUNT] = {
    [CEILING_COPY] = {"copy", "copy.cu", NULL, NULL, NULL},
    [CEILING_CUB_SUM] = {"CUB", "sum.cu", NULL, NULL, NULL},
    [CEILING_CUB_HISTOGRAM] = {"CUB", "histogram.cu", NULL, NULL, NULL},
    [CEILING_CUB_SCAN] = {"CUB", "scan.cu", NULL, NULL, NULL},
    [CEILING_CUBLAS_MATMUL] = {"cuBLAS", "sgemm.cu", "cublas_v2.h", "libcublas.so",
                               "libcublas-dev"},
};

const char *ceiling_name(Ceiling ceiling) {
    return ceilings[ceiling].name;
}

static bool build(Runner *runner, const SpeedOptions *options, const char *name, const char *source,
                  Text *error) {
    BuildRequest request = {.target = options->gpu ? BUILD_FOR_GPU : BUILD_FOR_SIMULATOR,
                            .gpu_architecture = options->gpu ? options->gpu->architecture : 0,
                            .submission = source,
                            .submission_name = name};
    if (build_program(options->toolchain, &request, &runner->build) == BUILD_OK)
        return true;
    text_printf(error, "Cannot build %s for the GPU:\n%s", name,
                text_string(&runner->build.messages));
    return false;
}

bool runner_build_submission(Runner *runner, const SpeedOptions *options, const Verdict *verdict,
                             Text *error) {
    return build(runner, options, verdict->lab->file, verdict->source, error);
}

static bool folder_has(const char *folder, const char *name) {
    if (!name || !folder)
        return !name;
    char *path = xformat("%s/%s", folder, name);
    bool has = file_exists(path);
    free(path);
    return has;
}

bool runner_build_ceiling(Runner *runner, const SpeedOptions *options, Ceiling ceiling,
                          Text *error) {
    const Toolchain *toolchain = options->toolchain;
    if (!folder_has(toolchain->cuda_include, ceilings[ceiling].header) ||
        !folder_has(toolchain->cuda_lib, ceilings[ceiling].library)) {
        text_printf(error,
                    "This lab is compared with %s, which the toolkit in %s lacks. Add the package "
                    "%s to it, or name the nvcc of a full toolkit in CUDALAB_NVCC.",
                    ceilings[ceiling].name, toolchain->toolkit, ceilings[ceiling].package);
        return false;
    }
    char *path = xformat("%s/ceilings/%s", toolchain->client, ceilings[ceiling].file);
    Text source = {0};
    bool is_built = source_read(path, &source, error) == SOURCE_OK &&
                    build(runner, options, ceilings[ceiling].file, source.data, error);
    text_free(&source);
    free(path);
    return is_built;
}

void runner_start(Runner *runner, const SpeedOptions *options, const char *source, double bytes) {
    static const Confinement confinement = {0};
    static const char *const environment[] = {GPU_COLD_CACHE_VARIABLE "=1", NULL};
    // Room for CUDA itself, and for a second copy of each array.
    uint64_t memory = (UINT64_C(4) << 30) + 2 * (uint64_t)bytes;
    runner->config = (SessionConfig){
        .toolchain = options->toolchain,
        .program = runner->build.program,
        .symbols = symbols_open(options->toolchain, runner->build.program, source),
        .environment = environment,
        .confinement = &confinement,
        .is_lab = true,
        .limits = {.cpu_seconds = SECONDS_FOR_A_CALL,
                   .wall_seconds = SECONDS_FOR_A_CALL,
                   .output_bytes = 64 << 10,
                   .output_flood_bytes = 1 << 30,
                   .host_memory_bytes = memory,
                   .device_memory_bytes = memory},
    };
    if (options->gpu)
        runner->backend = gpu_backend_attach(options->gpu, &runner->config);
    runner->session = session_start(&runner->config);
}

void runner_free(Runner *runner) {
    if (runner->session) {
        session_free(runner->session);
        symbols_close(runner->config.symbols);
    }
    gpu_backend_free(runner->backend);
    build_free(&runner->build);
}
