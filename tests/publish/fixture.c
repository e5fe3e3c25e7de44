#include "fixture.h"

#include <stdlib.h>
#include <unistd.h>

Ran shell(const char *folder, const char *command) {
    const char *path = xformat("PATH=%s/bin:%s", CUDALAB_BUILD_DIR, getenv("PATH"));
    return run_program(&(Invocation){
        .arguments = WORDS("/bin/sh", "-ec", command),
        .environment =
            WORDS(path, xformat("HOME=%s", scratch_folder()), "XDG_CACHE_HOME",
                  "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Student One",
                  "GIT_AUTHOR_EMAIL=one@example.org", "GIT_COMMITTER_NAME=Student One",
                  "GIT_COMMITTER_EMAIL=one@example.org", "GITHUB_WORKSPACE", "GITHUB_STEP_SUMMARY"),
        .folder = scratch_path(folder)});
}

Ran shell_ok(const char *folder, const char *command) {
    Ran ran = shell(folder, command);
    cr_assert_eq(ran.status, 0, "%s\nexited with %d:\n%s%s", command, ran.status, ran.out, ran.err);
    return ran;
}

void set_course_labs(const char *json_list) {
    scratch_write("course/course.json",
                  xformat("{\"version\": 1, \"title\": \"Parallel 101\", \"seed\": " SEED
                          ", \"labs\": %s}",
                          json_list));
}

void make_course(void) {
    shell_ok(".",
             "cudalab new-lab 1-first --labs course/labs; cd course; cudalab new-lab 2-second");
    set_course_labs("[1]");
}

const char *first_solution(void) {
    return text_at("course/solutions/1-first/first.cu");
}

const char *text_at(const char *name) {
    return read_text(scratch_path(name));
}

bool exists(const char *name) {
    return access(scratch_path(name), F_OK) == 0;
}
