// Time that is taken from a program does not count against it. Time that it sleeps does.
#include "base/files.h"
#include "fixture.h"
#include "host/build/build.h"
#include "host/runtime/session.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIMIT_SECONDS = 2, STOP_SECONDS = 4 };

#define SUBJECT "tests/limits/waiting.cu"

static Toolchain toolchain;
static Build build;

// In one folder, so that the tests share the build.
static void build_subject(void) {
    cr_assert(chdir(CUDALAB_SOURCE_DIR) == 0 && toolchain_find(&toolchain, &(Text){0}));
    build_program(&toolchain, &(BuildRequest){.arguments = WORDS(SUBJECT)}, &build);
    cr_assert_eq(build.status, BUILD_OK, "%s", text_string(&build.messages));
}

TestSuite(suspension, .init = build_subject);

// ---- Graders, each of which returns whether it found no fault ----

static bool serve(const char *mode) {
    Session *session = session_start(
        &(SessionConfig){.toolchain = &toolchain,
                         .program = build.program,
                         .arguments = WORDS("waiting", mode, scratch_folder()),
                         .limits = {.cpu_seconds = LIMIT_SECONDS, .wall_seconds = LIMIT_SECONDS}});
    const SessionResult *result = session_run_main(session);
    return result->end == SESSION_EXITED && !result->findings.count;
}

static bool run(const char *mode) {
    execl(CUDALAB_PROGRAM, "cudalab", "run", SUBJECT, "--timeout", xformat("%d", LIMIT_SECONDS),
          "--", mode, scratch_folder(), NULL);
    return false;
}

// As the compiler is run.
static bool supervise(const char *mode) {
    (void)mode;
    const char *script = "echo $$ >draft; mv draft pid; while [ -e pid ]; do sleep 0.01; done";
    ProcessSpec spec = {.argv = WORDS("sh", "-c", script),
                        .folder = scratch_folder(),
                        .limits = {.wall_seconds = LIMIT_SECONDS}};
    ProcessResult result = process_run(&spec, NULL, NULL);
    return process_succeeded(&result);
}

// ---- Stopping them ----

enum { GRADER = 1, SUPERVISOR = 2, PROGRAM = 4 };

static void expect_no_harm(bool (*grader)(const char *mode), unsigned stopped) {
    const char *pid_file = scratch_path("pid");
    pid_t pids[3] = {fork()};
    if (pids[0] == 0)
        _exit(!grader("work"));
    while (!file_exists(pid_file))
        usleep(1000);
    pids[2] = (pid_t)strtol(read_text(pid_file), NULL, 10);
    pids[1] = getsid(pids[2]);
    cr_assert(pids[1] > 1 && pids[1] != getsid(0));
    for (int i = 0; i < 3; i++)
        if (stopped >> i & 1)
            kill(pids[i], SIGSTOP);
    sleep(STOP_SECONDS);
    for (int i = 0; i < 3; i++)
        if (stopped >> i & 1)
            kill(pids[i], SIGCONT);
    usleep(150000); // for a look at the limits
    unlink(pid_file);
    int status;
    cr_assert_eq(waitpid(pids[0], &status, 0), pids[0]);
    cr_expect_eq(status, 0, "with %u stopped", stopped);
}

static void try_each_way(bool (*grader)(const char *mode)) {
    expect_no_harm(grader, GRADER);                        // Ctrl-Z
    expect_no_harm(grader, PROGRAM);                       // a debugger, a scheduler
    expect_no_harm(grader, GRADER | SUPERVISOR | PROGRAM); // a frozen container, a laptop's sleep
}

Test(suspension, does_not_count_against_a_call) {
    try_each_way(serve);
}

Test(suspension, nor_against_runs_timeout) {
    try_each_way(run);
}

Test(suspension, nor_against_a_supervised_tool) {
    try_each_way(supervise);
}

static void expect_timeout(const char *mode) {
    Session *session =
        session_start(&(SessionConfig){.toolchain = &toolchain,
                                       .program = build.program,
                                       .arguments = WORDS("waiting", mode, scratch_folder()),
                                       .limits = {.wall_seconds = 0.5}});
    const Finding *finding = findings_find(&session_run_main(session)->findings, FINDING_TIMEOUT);
    cr_assert(finding, "%s", mode);
    EXPECT_CONTAINS(finding->message, "still waiting");
    session_free(session);
    Ran ran =
        RUN_CUDALAB_IN_SOURCES("run", SUBJECT, "--timeout", "1", "--", mode, scratch_folder());
    EXPECT_CONTAINS(ran.err, "still running after 1 s");
}

Test(suspension, a_program_that_blocks_or_polls_for_ever_times_out) {
    expect_timeout("block");
    expect_timeout("poll");
}

Test(suspension, a_submission_cannot_stop_its_clocks) {
    write_lab(100);
    write_submission("#include <csignal>", "for (;;) raise(SIGSTOP);");
    EXPECT_CONTAINS(RUN_CUDALAB("grade", LAB, "--device", "sim").out, "timeout");
}
