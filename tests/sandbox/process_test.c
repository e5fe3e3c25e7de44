// Starting and ending programs, without confinement.
#include "fixture.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(process, .timeout = 120);

static const char *shell_output(ProcessSpec spec, const char *script) {
    spec.argv = WORDS("sh", "-c", script);
    Text output = {0};
    ProcessResult result = process_run(&spec, &output, NULL);
    cr_expect(process_succeeded(&result), "it %s", process_describe(&result));
    return text_string(&output);
}

Test(process, captures_streams_apart_or_together) {
    ProcessSpec spec = {.argv = WORDS("sh", "-c", "echo out; echo err >&2; echo more; exit 3")};
    Text output = {0}, errors = {0}, both = {0};
    ProcessResult result = process_run(&spec, &output, &errors);
    cr_expect_str_eq(process_describe(&result), "exited with status 3");
    cr_expect_str_eq(output.data, "out\nmore\n");
    cr_expect_str_eq(errors.data, "err\n");
    process_run(&spec, &both, &both);
    cr_expect_str_eq(both.data, "out\nerr\nmore\n");
}

Test(process, keeps_all_of_a_large_output) {
    cr_expect_eq(strlen(shell_output((ProcessSpec){0}, "yes | head -c 3000000")), 3000000);
}

Test(process, changes_the_environment_and_folder) {
    setenv("KEPT", "1", 1);
    setenv("CHANGED", "1", 1);
    setenv("REMOVED", "1", 1);
    ProcessSpec spec = {.environment = WORDS("CHANGED=a b=c", "REMOVED", "NEW="),
                        .folder = make_folder("a folder", 0700)};
    cr_expect_str_eq(shell_output(spec, "echo $KEPT,$CHANGED,${REMOVED-no},${NEW-no},${PWD##*/}"),
                     "1,a b=c,no,,a folder\n");
}

Test(process, passes_descriptors_whose_numbers_cross) {
    int a = open(scratch_write("a", "first"), O_RDONLY);
    int b = open(scratch_write("b", "second"), O_RDONLY);
    ProcessDescriptor descriptors[] = {{a, 4}, {b, 3}, {b, 5}};
    ProcessSpec spec = {.descriptors = descriptors, .descriptor_count = 3};
    cr_expect_str_eq(shell_output(spec, "cat; cat <&4; cat <&3"), "firstsecond");
}

Test(process, undoes_the_graders_signal_settings) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);
    ProcessResult result = run_subject("raise", xformat("%d", SIGPIPE), (ProcessLimits){0}, NULL);
    cr_expect_eq(result.signal, SIGPIPE);
}

Test(process, keeps_our_failures_apart_from_the_programs) {
    const struct {
        ProcessSpec spec;
        const char *cause;
    } cases[] = {
        {{.argv = WORDS("no-such-program")}, "no-such-program: it is not in PATH"},
        {{.argv = WORDS(scratch_write("text", "hello"))}, "Permission denied"},
        {{.argv = WORDS("true"), .folder = "/no/such"}, "/no/such does not exist"},
        {{.argv = WORDS("true"), .confinement = &(Confinement){.scratch = "/no/such"}}, "scratch"},
        {{.argv = WORDS("/no/such"), .confinement = &(Confinement){0}}, "No such file"},
        {{.argv = WORDS("true"),
          .descriptors = &(ProcessDescriptor){999, 3},
          .descriptor_count = 1},
         "Bad file descriptor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProcessResult result = process_run(&cases[i].spec, NULL, NULL);
        EXPECT_END(result, PROCESS_FAILED);
        EXPECT_CONTAINS(result.failure, cases[i].cause);
    }
}

Test(process, reports_usage_while_running_and_can_be_killed) {
    Process *process = process_start(&(ProcessSpec){.argv = WORDS(subject_path(), "spin")});
    struct pollfd end = {.fd = process_exit_fd(process), .events = POLLIN};
    while (process_usage(process).cpu_seconds < 0.05)
        cr_assert_eq(poll(&end, 1, 10), 0);
    cr_expect_gt(process_usage(process).peak_memory_bytes, 0);
    process_kill(process);
    cr_expect_eq(poll(&end, 1, -1), 1);
    ProcessResult result = process_wait(process);
    EXPECT_END(result, PROCESS_KILLED);
    cr_expect_geq(result.usage.cpu_seconds, 0.05);
}

Test(process, stops_a_flood_of_output) {
    ProcessSpec spec = {.argv = WORDS(subject_path(), "flood"), .limits = {.output_bytes = 1000}};
    Text output = {0};
    ProcessResult result = process_run(&spec, &output, &output);
    EXPECT_LIMIT(result, PROCESS_LIMIT_OUTPUT);
    cr_expect_eq(output.length, 1000);

    spec = (ProcessSpec){.argv = WORDS("echo", "exactly"), .limits = {.output_bytes = 8}};
    result = process_run(&spec, &output, &output);
    EXPECT_END(result, PROCESS_EXITED);
}

static void *echo_many_times(void *word) {
    for (int i = 0; i < 10; i++) {
        Text output = {0};
        process_run(&(ProcessSpec){.argv = WORDS("printf", word)}, &output, NULL);
        bool right = equal(text_string(&output), word);
        text_free(&output);
        if (!right)
            return NULL;
    }
    return word;
}

Test(process, serves_threads_and_forked_workers_at_once) {
    pid_t worker = fork();
    if (worker == 0)
        _exit(!echo_many_times("worker"));
    char *words[] = {"one", "two", "three", "four"};
    pthread_t threads[COUNT_OF(words)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        pthread_create(&threads[i], NULL, echo_many_times, words[i]);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        void *answer;
        pthread_join(threads[i], &answer);
        cr_expect_eq(answer, words[i]);
    }
    int status;
    cr_expect(waitpid(worker, &status, 0) == worker && status == 0);
}

Test(process, names_layers_and_judges_them) {
    cr_expect_str_eq(sandbox_layers_text(SANDBOX_LANDLOCK | SANDBOX_UID), "landlock, uid");
    cr_expect_str_eq(sandbox_layers_text(0), "none");
    cr_expect(sandbox_protects(SANDBOX_LANDLOCK | SANDBOX_SECCOMP));
    cr_expect(sandbox_protects(SANDBOX_UID | SANDBOX_SECCOMP));
    cr_expect_not(sandbox_protects(SANDBOX_SECCOMP | SANDBOX_RLIMITS));
    cr_expect_not(sandbox_protects(SANDBOX_LANDLOCK | SANDBOX_RLIMITS));
}

Test(process, refuses_to_run_unprotected_when_told_to) {
    setenv("CUDALAB_SANDBOX_OFF", "all", 1);
    cr_expect_eq(sandbox_probe(), 0);
    cr_expect_not(sandbox_hides(scratch_write("open", "text")));
    setenv("CUDALAB_SANDBOX_REQUIRED", "1", 1);
    ProcessResult result = run_subject("exit", "0", (ProcessLimits){0}, &(Confinement){0});
    EXPECT_END(result, PROCESS_FAILED);
    EXPECT_CONTAINS(result.failure, "a sandbox is required");
}

Test(process, rejects_an_unknown_layer) {
    setenv("CUDALAB_SANDBOX_OFF", "seccomp,landlok", 1);
    ProcessResult result = run_subject("exit", "0", (ProcessLimits){0}, &(Confinement){0});
    EXPECT_CONTAINS(result.failure, "\"landlok\"");
}
