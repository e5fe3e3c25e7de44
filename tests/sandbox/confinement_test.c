// Every guard, under each fallback. A guard's test first shows that the action works unconfined.
#include "fixture.h"

#include "base/files.h"

#include <criterion/parameterized.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, NOBODY = 65534 };

TestSuite(confinement, .timeout = 120);

typedef struct {
    char off[40];
    SandboxLayers needs;
    bool as_user; // root becomes an ordinary user first
} Fallback;

static Fallback fallbacks[] = {
    {"", SANDBOX_NAMESPACES | SANDBOX_SECCOMP, false},
    {"landlock", SANDBOX_NAMESPACES | SANDBOX_SECCOMP, false},
    {"namespaces", SANDBOX_LANDLOCK | SANDBOX_SECCOMP, false},
    {"namespaces,landlock", SANDBOX_UID | SANDBOX_SECCOMP, false},
    {"landlock", SANDBOX_NAMESPACES | SANDBOX_SECCOMP, true},
    {"namespaces", SANDBOX_LANDLOCK | SANDBOX_SECCOMP, true},
};

static Confinement box;
static SandboxLayers layers;

static void enter(const Fallback *fallback) {
    subject_path();
    if (fallback->as_user) {
        if (geteuid() != 0 || chown(scratch_folder(), NOBODY, NOBODY) != 0 || setgid(NOBODY) != 0 ||
            setuid(NOBODY) != 0)
            cr_skip_test("not root");
    }
    setenv("CUDALAB_SANDBOX_OFF", fallback->off, 1);
    layers = sandbox_probe();
    if ((layers & fallback->needs) != fallback->needs)
        cr_skip_test("this machine lacks a layer");
    static const char *readable[2];
    readable[0] = make_folder("readable", 0755);
    box = (Confinement){.readable = readable, .scratch = make_folder("work here", 0700)};
}

#define EACH_FALLBACK(name)                                                                        \
    static void name(void);                                                                        \
    ParameterizedTestParameters(confinement, name) {                                               \
        return cr_make_param_array(Fallback, fallbacks, COUNT_OF(fallbacks));                      \
    }                                                                                              \
    ParameterizedTest(Fallback *fallback, confinement, name) {                                     \
        enter(fallback);                                                                           \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

static bool works(const char *action, const char *argument, const Confinement *confinement) {
    ProcessResult result = run_subject(action, argument, (ProcessLimits){0}, confinement);
    cr_assert(result.end == PROCESS_EXITED && result.exit_status <= 1, "%s %s", action,
              process_describe(&result));
    cr_expect_eq(result.layers, confinement ? layers : 0);
    return result.exit_status == 0;
}

static void expect_refused(const char *action, const char *argument) {
    cr_expect_not(works(action, argument, &box), "%s worked under %s", action,
                  sandbox_layers_text(layers));
    cr_expect(works(action, argument, NULL), "%s fails even without the sandbox", action);
}

static const char *write_public(const char *name, const char *text) {
    const char *path = scratch_write(name, text);
    cr_assert(chmod(path, 0644) == 0);
    return path;
}

// A user of its own is stopped only by permissions; the other layers do not need them.
static const char *write_secret(const char *text) {
    make_folder("private", layers & SANDBOX_UID ? 0700 : 0755);
    return write_public("private/secret.h", text);
}

EACH_FALLBACK(lets_correct_programs_work) {
    cr_expect(works("ordinary", NULL, &box));
    cr_expect(works("read", write_public("readable/input", "text"), &box));
    struct stat made;
    cr_assert(stat(scratch_path("work here/listing"), &made) == 0);
    cr_expect_eq(made.st_uid, geteuid());
}

EACH_FALLBACK(follows_links_in_the_paths_it_is_given) {
    write_public("readable/input", "text");
    cr_assert(symlink("readable", scratch_path("near")) == 0);
    cr_assert(symlink(scratch_path("near"), scratch_path("far")) == 0);
    cr_assert(symlink("work here", scratch_path("work")) == 0);
    Confinement linked = {WORDS(scratch_path("far"), "/no/such"), .scratch = scratch_path("work")};
    cr_expect(works("read", scratch_path("far/input"), &linked));
    cr_expect(works("write", scratch_path("work/output"), &linked));
}

EACH_FALLBACK(hides_other_files) {
    const char *secret = write_secret("secret");
    expect_refused("read", secret);
    expect_refused("read", scratch_path("private"));
    expect_refused("link", secret);
    cr_expect(sandbox_hides(secret));
    cr_expect_not(sandbox_hides("/bin/sh"));
    cr_expect_not(works("read", xformat("/proc/%d/environ", getpid()), &box));
    cr_expect_not(works("read", xformat("/proc/%d/root%s", getpid(), secret), &box));
}

EACH_FALLBACK(changes_nothing_outside_the_scratch_folder) {
    const char *actions[] = {"write", "truncate", "chmod", "remove"};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        expect_refused(actions[i], write_public(xformat("readable/%s", actions[i]), "text"));
    expect_refused("write", scratch_path("readable/new"));
    expect_refused("write", scratch_path("new"));
}

EACH_FALLBACK(has_no_network) {
    const char *port;
    listen_on_loopback(SOCK_STREAM, &port);
    expect_refused("tcp", port);
    listen_on_loopback(SOCK_DGRAM, &port);
    expect_refused("udp", port);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", scratch_path("readable/socket"));
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    cr_assert(bind(server, (struct sockaddr *)&address, sizeof address) == 0);
    cr_assert(listen(server, 8) == 0 && chmod(address.sun_path, 0777) == 0);
    expect_refused("unix", address.sun_path);
}

EACH_FALLBACK(cannot_signal_the_grader) {
    if (getpid() < 10)
        cr_skip_test("the sandbox's own processes have numbers as low");
    expect_refused("signal", xformat("%d", getpid()));
}

EACH_FALLBACK(inherits_no_privilege_secret_or_stray_descriptor) {
    cr_expect_not(works("privileged", NULL, &box));
    setenv("API_TOKEN", "secret", 1);
    int stray = open("/dev/null", O_RDONLY);
    Text output = {0};
    process_run(&(ProcessSpec){.argv = WORDS("env"), .confinement = &box}, &output, NULL);
    EXPECT_LACKS(text_string(&output), "API_TOKEN");
    EXPECT_CONTAINS(text_string(&output), xformat("TMPDIR=%s\n", box.scratch));
    text_free(&output);
    ProcessSpec spec = {.argv = WORDS(subject_path(), "descriptors"),
                        .descriptors = &(ProcessDescriptor){stray, 7},
                        .descriptor_count = 1,
                        .confinement = &box};
    process_run(&spec, &output, NULL);
    cr_expect_str_eq(text_string(&output), "0 1 2 7 ");
}

EACH_FALLBACK(tells_a_signal_from_an_exit_status) {
    ProcessResult result = run_subject("exit", "139", (ProcessLimits){0}, &box);
    cr_expect_str_eq(process_describe(&result), "exited with status 139");
    result = run_subject("raise", xformat("%d", SIGSEGV), (ProcessLimits){0}, &box);
    EXPECT_CONTAINS(process_describe(&result), "was ended by SIGSEGV");
}

EACH_FALLBACK(enforces_limits_on_the_whole_tree) {
    const struct {
        const char *action, *argument;
        ProcessLimits limits;
        ProcessLimit expected;
    } cases[] = {
        {"spin", NULL, {.cpu_seconds = 0.1}, PROCESS_LIMIT_CPU},
        {"spin_in_children", NULL, {.cpu_seconds = 0.1}, PROCESS_LIMIT_CPU},
        {"sleep", NULL, {.wall_seconds = 0.1}, PROCESS_LIMIT_WALL},
        {"touch", "40", {.memory_bytes = 24 * MIB}, PROCESS_LIMIT_MEMORY},
        {"touch_in_children", "10", {.memory_bytes = 24 * MIB}, PROCESS_LIMIT_MEMORY},
        {"fork", "40", {.tasks = 16}, PROCESS_LIMIT_TASKS},
        {"many_files", "6", {.disk_bytes = 4 * MIB}, PROCESS_LIMIT_DISK},
        {"big_file", "64", {.disk_bytes = 4 * MIB}, PROCESS_LIMIT_DISK},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProcessResult result =
            run_subject(cases[i].action, cases[i].argument, cases[i].limits, &box);
        EXPECT_LIMIT(result, cases[i].expected);
    }
    // Neither address space nor what the folder held before counts.
    ProcessLimits small = {.memory_bytes = 24 * MIB, .disk_bytes = MIB, .tasks = 1};
    ProcessResult result = run_subject("reserve", "100000", small, &box);
    cr_expect(process_succeeded(&result), "it %s", process_describe(&result));
}

static Process *start_detaching(const char *then, int output, const Confinement *confinement) {
    return process_start(&(ProcessSpec){.argv = WORDS(subject_path(), "detach", then),
                                        .descriptors = &(ProcessDescriptor){output, 1},
                                        .descriptor_count = 1,
                                        .confinement = confinement});
}

// A pipe reaches its end only when every process that could write to it is gone.
static void expect_nothing_survives_the_program(const Confinement *confinement) {
    int ends[2];
    cr_assert(pipe2(ends, O_NONBLOCK) == 0);
    Process *process = start_detaching("leave", ends[1], confinement);
    close(ends[1]);
    ProcessResult result = process_wait(process);
    cr_expect(process_succeeded(&result));
    char bytes[8];
    ssize_t length;
    while ((length = read(ends[0], bytes, sizeof bytes)) > 0) {
    }
    cr_expect_eq(length, 0);
}

static void expect_nothing_survives_the_grader(const Confinement *confinement) {
    int ends[2];
    cr_assert(pipe(ends) == 0);
    pid_t grader = fork();
    if (grader == 0)
        _exit(process_wait(start_detaching("stay", ends[1], confinement)).exit_status);
    close(ends[1]);
    char bytes[8];
    cr_assert_eq(read(ends[0], bytes, sizeof bytes), 3);
    kill(grader, SIGKILL);
    waitpid(grader, NULL, 0);
    cr_expect(becomes_readable(ends[0]) && read(ends[0], bytes, sizeof bytes) == 0);
}

EACH_FALLBACK(leaves_no_process_behind) {
    expect_nothing_survives_the_program(&box);
    expect_nothing_survives_the_grader(&box);
}

Test(confinement, leaves_no_process_behind_when_off) {
    subject_path();
    expect_nothing_survives_the_program(NULL);
    expect_nothing_survives_the_grader(NULL);
}

EACH_FALLBACK(keeps_a_crash_that_came_before_the_kill) {
    int ends[2];
    cr_assert(pipe(ends) == 0);
    Process *process = process_start(&(ProcessSpec){.argv = WORDS(subject_path(), "raise", "6"),
                                                    .descriptors = &(ProcessDescriptor){ends[1], 1},
                                                    .descriptor_count = 1,
                                                    .confinement = &box});
    close(ends[1]);
    cr_assert(becomes_readable(ends[0]));
    process_kill(process);
    cr_expect_eq(process_wait(process).signal, SIGABRT);
}

static ProcessResult compile(const char *const *argv, const char *source, Text *messages) {
    write_public("work here/a.cu", source);
    Confinement tools = {WORDS(HOST_COMPILER), box.scratch, .compiler = true};
    ProcessSpec spec = {
        .argv = argv, .environment = WORDS("NVCC_CCBIN=" HOST_COMPILER), .confinement = &tools};
    return process_run(&spec, messages, messages);
}

EACH_FALLBACK(lets_nvcc_build_a_program) {
    if (access(NVCC, X_OK) != 0)
        cr_skip_test("this user cannot reach nvcc");
    Text messages = {0};
    ProcessResult result =
        compile(WORDS(NVCC, "-ccbin", HOST_COMPILER, "-cudart", "none", "-x", "c++", "a.cu"),
                "#include <cuda_runtime_api.h>\nint main() { return cudaSuccess; }", &messages);
    cr_expect(process_succeeded(&result), "%s", text_string(&messages));
    cr_expect(access(scratch_path("work here/a.out"), X_OK) == 0);
}

EACH_FALLBACK(keeps_the_compiler_from_other_files) {
    const char *secret = write_secret("int main() {}\n");
    const char *sources[] = {xformat("#include \"%s\"\n", secret),
                             xformat("asm(\".incbin \\\"%s\\\"\");\n", secret)};
    const char *const *argv = WORDS(HOST_COMPILER, "-c", "-x", "c++", "a.cu");
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        Text messages = {0};
        ProcessResult result = compile(argv, sources[i], &messages);
        cr_expect_eq(result.exit_status, 1);
        EXPECT_CONTAINS(text_string(&messages), "secret.h");
        result = process_run(&(ProcessSpec){.argv = argv, .folder = box.scratch}, NULL, NULL);
        cr_expect(process_succeeded(&result));
    }
}

// Better unprotected, and saying so, than a correct program that cannot read its own library.
Test(confinement, does_without_a_user_that_could_not_work) {
    enter(&(Fallback){"namespaces,landlock", SANDBOX_UID, false});
    const char *secret = write_secret("text");
    box.readable = WORDS(secret);
    ProcessResult result = run_subject("read", secret, (ProcessLimits){0}, &box);
    cr_expect(process_succeeded(&result));
    cr_expect_not(sandbox_protects(result.layers));
}

static void take_from_this_process(int call, int error, unsigned flags) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(error), call, flags ? 1 : 0,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, flags, flags));
    cr_assert_eq(seccomp_load(filter), 0);
    seccomp_release(filter);
}

Test(confinement, falls_back_by_itself_where_the_machine_refuses) {
    enum { LANDLOCK_CREATE_RULESET = 444 };
    enter(&(Fallback){"", SANDBOX_SECCOMP, false});
    take_from_this_process(SCMP_SYS(clone), EPERM, CLONE_NEWNS); // as Docker does
    layers &= ~SANDBOX_NAMESPACES;
    if (layers & SANDBOX_LANDLOCK)
        cr_expect(works("ordinary", NULL, &box));

    take_from_this_process(LANDLOCK_CREATE_RULESET, ENOSYS, 0); // as gVisor does
    layers = SANDBOX_SECCOMP | SANDBOX_RLIMITS | (geteuid() == 0 ? SANDBOX_UID : 0);
    cr_expect(works("ordinary", NULL, &box));
}

Test(confinement, keeps_its_limits_where_the_kernel_lists_no_descendants) {
    enter(&(Fallback){"namespaces", SANDBOX_SECCOMP, false});
    take_from_this_process(SCMP_SYS(prctl), EINVAL, PR_GET_CHILD_SUBREAPER);
    enforces_limits_on_the_whole_tree();
}

Test(confinement, lowers_the_limit_on_memory_when_told_to) {
    enter(&(Fallback){"", 0, false});
    setenv("CUDALAB_SANDBOX_MEMORY_MIB", "24", 1);
    ProcessResult result =
        run_subject("touch", "40", (ProcessLimits){.memory_bytes = 99 * MIB}, &box);
    EXPECT_LIMIT(result, PROCESS_LIMIT_MEMORY);
    cr_expect_eq(result.memory_limit_bytes, 24 * MIB);
}
