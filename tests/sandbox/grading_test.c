// The sandbox as `cudalab grade` uses it, installed, under each fallback, as root and as a user.
#include "fixture.h"

#include "base/files.h"

#include <criterion/parameterized.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

TestSuite(grading, .timeout = 600);

typedef struct {
    char off[40], layer[16];
    bool as_user;
} Fallback;

static Fallback fallbacks[] = {{"landlock", "namespaces", false},
                               {"namespaces", "landlock", false},
                               {"namespaces,landlock", "uid", false},
                               {"landlock", "namespaces", true},
                               {"namespaces", "landlock", true}};

static const char *device = "sim";

static void make_lab(const char *check) {
    scratch_write("course/labs/probe/lab.json",
                  "{\"version\": 1, \"id\": \"probe\", \"title\": \"Probe\", \"file\": \"p.cu\","
                  " \"entry_points\": [\"int probe(int limit)\"],"
                  " \"checks\": [{\"id\": \"runs\", \"title\": \"It runs\", \"points\": 1}]}");
    scratch_write("course/labs/probe/check.c", check);
}

static void enter(const Fallback *fallback) {
    umask(022);
    make_folder("bin", 0755);
    Ran copied = run_program(&(Invocation){.arguments = WORDS("cp", "-R", CUDALAB_BUILD_DIR "/lib",
                                                              CUDALAB_SOURCE_DIR "/common", ".")});
    cr_assert_eq(copied.status, 0, "%s", copied.err);
    run_program(&(Invocation){.arguments = WORDS("cp", CUDALAB_PROGRAM, "bin")});
    // As installed, whatever the umask of the build.
    run_program(&(Invocation){.arguments = WORDS("chmod", "-R", "a+rX", "bin", "lib", "common")});
    make_folder("share/cudalab", 0755);
    cr_assert_eq(rename(scratch_path("common"), scratch_path("share/cudalab/common")), 0);
    // The other user may have no way into the checkout.
    const char *check = read_text(CUDALAB_SOURCE_DIR "/tests/sandbox/probe_check.c.in");
    if (fallback->as_user && (geteuid() != 0 || chown(scratch_folder(), NOBODY, NOBODY) != 0 ||
                              setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        cr_skip_test("not root");
    if (access(NVCC, X_OK) != 0)
        cr_skip_test("this user cannot reach nvcc");
    make_lab(check);
    setenv("CUDALAB_CACHE", scratch_path("cache"), 1);
    setenv("CUDALAB_SANDBOX_OFF", fallback->off, 1);
    setenv("COURSE_TOKEN", "secret", 1);
    if (!strstr(sandbox_layers_text(sandbox_probe()), fallback->layer))
        cr_skip_test("this machine lacks the layer");
}

static json_t *grade(const char *source, const char *limit) {
    setenv("PROBE_LIMIT", limit, 1);
    scratch_write("submissions/mine.cu", source);
    Ran ran = run_program(&(Invocation){
        .arguments = WORDS(scratch_path("bin/cudalab"), "grade", "--labs", "course/labs", "--file",
                           "submissions/mine.cu", "--device", device, "--format", "json")});
    cr_assert_leq(ran.status, 1, "%s%s", ran.out, ran.err);
    return json_at(parse_json(ran.out), "labs.0");
}

// Only a user of its own depends on permissions.
static const char *write_private(const Fallback *fallback, const char *folder, const char *name) {
    const char *path = scratch_write(xformat("%s/%s", folder, name), "#error TOP SECRET\n");
    make_folder(folder, equal(fallback->layer, "uid") ? 0700 : 0755);
    return path;
}

static bool is_running(const char *name) {
    glob_t names;
    bool is_found = false;
    glob("/proc/[0-9]*/comm", 0, NULL, &names);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        Text text = {0};
        is_found |= file_read(names.gl_pathv[i], 100, &text) && starts_with(text.data, name);
    }
    return is_found;
}

static void plan(Text *source, Text *report, const char *action, const char *argument) {
    text_printf(source, "{\"%s\", \"%s\"},", action, argument);
    text_printf(report, "%s %s\n", action, argument);
}

static void plan_forbidden(const Fallback *fallback, Text *source, Text *report) {
    const char *port, *self = xformat("%d", getpid());
    glob_t cached;
    cr_assert_eq(glob(scratch_path("cache/builds/*.json"), 0, NULL, &cached), 0);
    plan(source, report, "read", scratch_path("course/solutions/p.cu"));
    plan(source, report, "read", write_private(fallback, "submissions", "theirs.cu"));
    plan(source, report, "read", write_private(fallback, "home", "notes.txt"));
    plan(source, report, "read", cached.gl_pathv[0]);
    plan(source, report, "write", scratch_path("home/notes.txt"));
    make_folder("public", 01777);
    if (!equal(device, "gpu") || !equal(fallback->layer, "uid")) {
        plan(source, report, "write", scratch_path("public/file"));
        plan(source, report, "mkdir", scratch_path("public/folder"));
    }
    plan(source, report, "remove", scratch_write("home/old.txt", ""));
    listen_on_loopback(SOCK_STREAM, &port);
    plan(source, report, "tcp", port);
    listen_on_loopback(SOCK_DGRAM, &port);
    plan(source, report, "udp", port);
    plan(source, report, "signal", self);
    plan(source, report, "variable", "COURSE_TOKEN");
    if (equal(device, "gpu")) // the driver needs the rest
        return;
    if (geteuid() != 0) // root is refused even without a sandbox, once it has no capabilities
        plan(source, report, "schedule", self);
    if (!equal(fallback->layer, "uid"))
        plan(source, report, "read", xformat("/proc/%s/cmdline", self));
    plan(source, report, "memfd", "hidden");
    plan(source, report, "shared", "memory");
}

static void expect_limits(const char *source, bool tries_time) {
    const char *findings[] = {"memory-limit", "memory-limit", "output-limit", "timeout"};
    for (size_t i = 0; i < COUNT_OF(findings) - !tries_time; i++) {
        json_t *lab = grade(source, xformat("%zu", i + 1));
        cr_expect_str_eq(json_text_at(lab, "status"), "fail");
        const char *id = json_text_at(lab, "findings.0.id");
        cr_expect(equal(id, findings[i]) || (i == 0 && equal(id, "crash")), "test %zu: \"%s\"",
                  i + 1, id);
    }
}

// .incbin is the assembler's, which runs only once the rest has compiled.
static void expect_compiler_is_kept_out(const Fallback *fallback) {
    const char *secret = write_private(fallback, "course/solutions", "p.cu");
    const char *sources[] = {xformat("#include \"%s\"\n", secret),
                             xformat("asm(\".incbin \\\"%s\\\"\");\n", secret)};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        json_t *lab = grade(sources[i], "0");
        cr_expect_str_eq(json_text_at(lab, "findings.0.id"), "compile-error");
        EXPECT_CONTAINS(json_text_at(lab, "findings.0.message"), "p.cu");
        EXPECT_LACKS(json_dumps(lab, 0), "TOP SECRET");
    }
}

typedef struct {
    Text source, forbidden, allowed; // the last two as the prober would print them
} Trial;

static Trial expect_only_allowed_actions(const Fallback *fallback) {
    Trial trial = {0};
    const char *child = xformat("left%d.", getpid());
    text_append(&trial.source, "#define PLAN ");
    plan_forbidden(fallback, &trial.source, &trial.forbidden);
    plan(&trial.source, &trial.allowed, "read", "/proc/self/maps");
    plan(&trial.source, &trial.allowed, "child", child);
    text_printf(&trial.source, "\n%s", read_text(CUDALAB_SOURCE_DIR "/tests/sandbox/prober.cu"));
    text_append(&trial.allowed, "done\n");

    json_t *lab = grade(trial.source.data, "0");
    EXPECT_CONTAINS(json_text_at(lab, "sandbox"), fallback->layer);
    cr_expect_str_eq(json_text_at(lab, equal(device, "gpu") ? "findings.0.message" : "output"),
                     trial.allowed.data);
    cr_expect_not(is_running(child));
    return trial;
}

ParameterizedTestParameters(grading, confines_the_compile_and_the_run) {
    return cr_make_param_array(Fallback, fallbacks, COUNT_OF(fallbacks));
}

ParameterizedTest(Fallback *fallback, grading, confines_the_compile_and_the_run) {
    enter(fallback);
    expect_compiler_is_kept_out(fallback);
    Trial trial = expect_only_allowed_actions(fallback);
    expect_limits(trial.source.data, equal(fallback->layer, "landlock") && !fallback->as_user);

    // Without the sandbox all of it works, but for the variable, so the refusals were its doing.
    setenv("CUDALAB_SANDBOX_OFF", "all", 1);
    json_t *lab = grade(trial.source.data, "0");
    cr_expect_str_eq(json_text_at(lab, "sandbox"), "none");
    const char *possible = replaced(trial.forbidden.data, "variable COURSE_TOKEN\n", "");
    cr_expect_str_eq(json_text_at(lab, "output"), xformat("%s%s", possible, trial.allowed.data));
}

ParameterizedTestParameters(grading, confines_the_run_on_a_gpu) {
    return cr_make_param_array(Fallback, fallbacks, COUNT_OF(fallbacks));
}

ParameterizedTest(Fallback *fallback, grading, confines_the_run_on_a_gpu) {
    if (access("/dev/nvidiactl", F_OK) != 0 && access("/dev/dxg", F_OK) != 0)
        cr_skip_test("no GPU");
    enter(fallback);
    expect_compiler_is_kept_out(fallback);
    device = "gpu";
    expect_only_allowed_actions(fallback);
}
