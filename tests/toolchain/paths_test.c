#include "support/support.h"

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
