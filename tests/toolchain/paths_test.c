#include "host/build/paths.h"
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIND_COMPILER (CUDALAB_SOURCE_DIR "/scripts/find-compiler")

Test(paths, cudalab_builds_from_a_folder_with_any_name) {
    const char *prefix = scratch_path("o'brien, \"$x\" `y`");
    Ran copied = run_program(&(Invocation){
        .arguments = WORDS("bash", "-ec",
                           "mkdir -p \"$0\"/{bin,share/cudalab}; cp \"$1/bin/cudalab\" \"$0/bin\";"
                           "cp -r \"$1/lib\" \"$0\"; cp -r \"$2\"/{common,labs,solutions} "
                           "\"$0/share/cudalab\"",
                           prefix, CUDALAB_BUILD_DIR, CUDALAB_SOURCE_DIR)});
    EXPECT_STATUS(copied, 0);
    Ran ran = run_program(&(Invocation){
        .arguments = WORDS(xformat("%s/bin/cudalab", prefix), "grade", "1", "--solutions"),
        .environment = WORDS("CUDALAB_CACHE=cache")});
    EXPECT_STATUS(ran, 0);
}

static Toolchain toolchain_with(const char *nvcc) {
    if (nvcc)
        setenv("CUDALAB_NVCC", nvcc, 1);
    Toolchain toolchain;
    Text error = {0};
    cr_assert(toolchain_find(&toolchain, &error), "%s", text_string(&error));
    return toolchain;
}

static const char *write_script(const char *name, const char *body) {
    const char *path = scratch_write(name, xformat("#!/bin/sh\n%s\n", body));
    cr_assert_eq(chmod(path, 0755), 0);
    return path;
}

// As some images have in /usr/local: a script for nvcc, and links to the headers.
static const char *write_wrapper(const Toolchain *real) {
    setenv("REAL_NVCC", real->nvcc, 1);
    const char *wrapper = write_script("local/bin/nvcc", "exec \"$REAL_NVCC\" \"$@\"");
    cr_assert_eq(symlink(real->cuda_include, scratch_path("local/include")), 0);
    return wrapper;
}

static const char *unwrapped_for_cmake(const char *nvcc, const Toolchain *real) {
    return run_program(&(Invocation){.arguments = WORDS("bash", FIND_COMPILER, "unwrap", nvcc,
                                                        real->host_compiler)})
        .out;
}

Test(paths, links_and_wrappers_lead_to_the_real_toolkit) {
    Toolchain real = toolchain_with(NULL);
    const char *wrapper = write_wrapper(&real);
    const char *link = scratch_path("local/bin/link"), *by_name = scratch_path("nvcc");
    cr_assert_eq(symlink(real.nvcc, link), 0);
    // Like ccache, which does nvcc's work only under that name.
    const char *cache = write_script("cache", "[ \"${0##*/}\" = nvcc ] && \"$REAL_NVCC\" \"$@\"");
    cr_assert_eq(symlink(cache, by_name), 0);

    for (const char *const *nvcc = WORDS(wrapper, link, by_name); *nvcc; nvcc++) {
        Toolchain found = toolchain_with(*nvcc);
        cr_expect_str_eq(found.nvcc, real.nvcc);
        cr_expect_str_eq(found.cuda_include, real.cuda_include);
        cr_expect_str_eq(unwrapped_for_cmake(*nvcc, &real), xformat("%s\n", real.nvcc));
    }
}

Test(paths, a_lab_is_graded_with_a_wrapper_for_nvcc) {
    Toolchain real = toolchain_with(NULL);
    setenv("CUDALAB_NVCC", write_wrapper(&real), 1);
    setenv("CUDALAB_CACHE", scratch_path("cache"), 1);
    Ran ran = RUN_CUDALAB("grade", "1", "--solutions");
    EXPECT_STATUS(ran, 0);
}

Test(paths, cudalab_named_as_its_own_nvcc_is_refused) {
    setenv("CUDALAB_NVCC", CUDALAB_PROGRAM "-nvcc", 1);
    Ran ran = RUN_CUDALAB("nvcc", "--version");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "set CUDALAB_NVCC to the nvcc of a whole toolkit");
}
