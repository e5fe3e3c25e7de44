// Interruptions, and runs that must be refused.
#include "fixture.h"

#include "base/files.h"

#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#define ONLY_ADD "{\"version\": 1, \"labs\": [2]}"

static size_t count_verdicts(void) {
    glob_t found = {0};
    glob(scratch_path("out/.state/verdicts/*.json"), 0, NULL, &found);
    return found.gl_pathc;
}

Test(survival, kill_9, .timeout = 300) {
    make_course(ONLY_ADD);
    scratch_write("class/a/vector_add.cu", not_a_program("a"));
    scratch_write("class/b/vector_add.cu", solution());
    setenv("CUDALAB_CACHE", scratch_path("cache"), 1); // so that the second file takes a while
    pid_t grader = start_program(CLASS_WORDS("class", "-j1"), "log");
    while (count_verdicts() == 0)
        usleep(2000);
    kill(grader, SIGSTOP);
    Ran ran = RUN_CLASS("class");
    EXPECT_CONTAINS(ran.err, "another cudalab class is writing");
    kill(grader, SIGKILL);
    waitpid(grader, NULL, 0);
    cr_assert(!file_exists(scratch_path("out/grades.csv")));

    ran = RUN_CLASS("class");
    EXPECT_LACKS(ran.err, "Grading 2");
    EXPECT_GRADES(HEADER "a,0,0\nb,10,10\n");
}

Test(survival, a_damaged_verdict_is_made_again) {
    make_course(ONLY_ADD);
    scratch_write("class/a/vector_add.cu", not_a_program("a"));
    RUN_CLASS("class");
    glob_t found = {0};
    cr_assert_eq(glob(scratch_path("out/.state/verdicts/*.json"), 0, NULL, &found), 0);
    cr_assert_eq(truncate(found.gl_pathv[0], 10), 0);
    EXPECT_CONTAINS(RUN_CLASS("class").err, "Grading 1");
    EXPECT_GRADES(HEADER "a,0,0\n");
    scratch_write("out/.state/class.json", "{\"version\": 2}");
    EXPECT_CONTAINS(RUN_CLASS("class").err, "version 2, which needs a newer cudalab");
}

// The mount is private to the test.
static void resize_disk(const char *folder, int kib) {
    bool is_new = !folder_exists(folder);
    cr_assert(folder_create(folder));
    if (is_new &&
        (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0))
        cr_skip_test("a small disk needs the right to mount one");
    cr_assert_eq(
        mount("tmpfs", folder, "tmpfs", is_new ? 0 : MS_REMOUNT, xformat("size=%dk,mode=700", kib)),
        0);
}

Test(survival, a_disk_that_fills_at_any_step) {
    make_course(ONLY_ADD);
    for (int i = 0; i < 4; i++)
        scratch_write(xformat("class/s%d/vector_add.cu", i), not_a_program(xformat("%d", i)));
    int runs = 0;
    Ran ran;
    do {
        resize_disk(scratch_path("out"), 12 * ++runs);
        ran = RUN_CLASS("class");
        if (ran.status == 2)
            EXPECT_CONTAINS(ran.err, "No space left on device");
    } while (ran.status == 2 && runs < 100);
    cr_expect_gt(runs, 5);
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.err, "Nothing new to grade");
    EXPECT_GRADES(HEADER "s0,0,0\ns1,0,0\ns2,0,0\ns3,0,0\n");
    EXPECT_CONTAINS(result("reports/s3/report.html"), "</html>");
    umount2(scratch_path("out"), MNT_DETACH);
}

Test(survival, a_full_disk_under_the_compiler_is_not_the_students_fault) {
    make_course(ONLY_ADD);
    scratch_write("class/a/vector_add.cu", solution());
    const char *temporary = xformat("/tmp/cudalab-small-disk-%d", (int)getpid());
    resize_disk(temporary, 200);
    setenv("CUDALAB_CACHE", scratch_path("cache"), 1);
    Ran ran = run_program(&(Invocation){.arguments = CLASS_WORDS("class"),
                                        .environment = WORDS(xformat("TMPDIR=%s", temporary))});
    umount2(temporary, MNT_DETACH);
    rmdir(temporary);
    EXPECT_STATUS(ran, 2);
    EXPECT_GRADES(HEADER "a,,0\n");
    RUN_CLASS("class");
    EXPECT_GRADES(HEADER "a,10,10\n");
}

Test(refusals, without_the_sandbox_unless_told) {
    make_course(ONLY_ADD);
    scratch_write("class/a/vector_add.cu", solution());
    setenv("CUDALAB_SANDBOX_OFF", "all", 1);
    Ran ran = RUN_CLASS("class");
    EXPECT_STATUS(ran, 2);
    EXPECT_CONTAINS(ran.err, "--unprotected");
    cr_expect(!file_exists(scratch_path("out/grades.csv")));
    ran = RUN_CLASS("class", "--unprotected");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(result("index.html"), "Sandbox layers: none");
}

Test(refusals, checks_that_a_student_could_have_changed) {
    make_course(ONLY_ADD);
    EXPECT_CONTAINS(RUN_CLASS(".").err, "among the submissions");
    scratch_write("class/a/vector_add.cu", not_a_program("a"));
    scratch_write("course/.cudalab-handout.json", "{}");
    EXPECT_CONTAINS(RUN_CLASS("class").err, "are a handout");
}

Test(refusals, results_that_are_someone_elses) {
    make_course(ONLY_ADD);
    scratch_write("class/a/vector_add.cu", not_a_program("a"));
    scratch_write("out/grades.csv", "mine");
    Ran ran = RUN_CLASS("class");
    EXPECT_STATUS(ran, 2);
    cr_expect_str_eq(result("grades.csv"), "mine");
}
