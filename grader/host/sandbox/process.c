#include "host/sandbox/process.h"

#include "base/clock.h"
#include "base/files.h"
#include "host/sandbox/probe.h"
#include "host/sandbox/request.h"
#include "host/sandbox/tree.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct Process {
    pid_t supervisor; // 0 if it could not be started
    int control;      // carries the request there and the result back
    bool is_confined;
    double started;
    Tree tree;
    ProcessUsage usage;
    ProcessResult failure; // stands if the supervisor gives no result
};

// Installed, and in the build folder, it is in ../lib/cudalab. The test programs live elsewhere.
static char *supervisor_path(void) {
    char *self = realpath("/proc/self/exe", NULL);
    char *folder = path_folder(self ? self : "/");
    char *path = xformat("%s/../lib/cudalab/%s", folder, path_name(CUDALAB_BUILT_SUPERVISOR));
    free(folder);
    free(self);
    if (file_exists(path))
        return path;
    free(path);
    return xstrdup(CUDALAB_BUILT_SUPERVISOR);
}

static void note_failure(Process *process, const char *what, int error) {
    snprintf(process->failure.failure, sizeof process->failure.failure, "cannot start %s: %s", what,
             strerror(error));
}

// In a session of its own, it outlives a signal to the grader's process group, and cleans up.
static bool spawn_supervisor(Process *process, int control) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, control, STDIN_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    char *argv[] = {supervisor_path(), NULL};
    int error = posix_spawn(&process->supervisor, argv[0], &actions, &attributes, argv, environ);
    if (error) {
        process->supervisor = 0;
        note_failure(process, argv[0], error);
    }
    free(argv[0]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0;
}

static SandboxRequest make_request(const ProcessSpec *spec) {
    const Confinement *confinement = spec->confinement ? spec->confinement : &(Confinement){0};
    SandboxRequest request;
    memset(&request, 0, sizeof request); // its padding is sent too
    request.fixed.limits = spec->limits;
    request.fixed.descriptor_count = spec->descriptor_count;
    for (size_t i = 0; i < spec->descriptor_count; i++)
        request.fixed.descriptors[i] = spec->descriptors[i];
    request.fixed.grader_pid = getpid();
    request.fixed.confined = spec->confinement != NULL;
    request.fixed.gpu = confinement->gpu;
    request.fixed.compiler = confinement->compiler;
    request.program = xstrdup(spec->argv[0]);
    request.folder = xstrdup(spec->folder ? spec->folder : "");
    request.scratch = xstrdup(confinement->scratch ? confinement->scratch : "");
    words_add_all(&request.argv, spec->argv);
    words_add_all(&request.environment, spec->environment);
    words_add_all(&request.readable, confinement->readable);
    return request;
}

Process *process_start(const ProcessSpec *spec) {
    if (spec->descriptor_count > REQUEST_MAX_DESCRIPTORS)
        die("a program can inherit at most %d descriptors", REQUEST_MAX_DESCRIPTORS);
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        die("cannot start %s: %s", spec->argv[0], strerror(errno));
    Process *process = xmalloc(sizeof *process);
    *process = (Process){.control = sockets[0],
                         .is_confined = spec->confinement != NULL,
                         .started = clock_seconds(),
                         .failure = {.end = PROCESS_FAILED, .failure = "its supervisor was lost"}};
    bool spawned = spawn_supervisor(process, sockets[1]);
    close(sockets[1]);
    process->tree.root = process->supervisor;
    SandboxRequest request = make_request(spec);
    if (!spawned || !request_send(process->control, &request)) {
        if (spawned)
            note_failure(process, spec->argv[0], errno);
        shutdown(process->control, SHUT_RDWR);
    }
    request_free(&request);
    return process;
}

int process_exit_fd(const Process *process) {
    return process->control;
}

ProcessUsage process_usage(Process *process) {
    ProcessUsage *usage = &process->usage;
    if (process->supervisor)
        tree_scan(&process->tree, 0);
    if (process->tree.cpu_seconds > usage->cpu_seconds)
        usage->cpu_seconds = process->tree.cpu_seconds;
    if (process->tree.memory_bytes > usage->peak_memory_bytes)
        usage->peak_memory_bytes = process->tree.memory_bytes;
    usage->activity = process->tree.activity;
    usage->wall_seconds = clock_seconds() - process->started;
    return *usage;
}

void process_kill(Process *process) {
    shutdown(process->control, SHUT_WR);
}

ProcessResult process_wait(Process *process) {
    ProcessResult result;
    if (!socket_receive(process->control, &result, sizeof result))
        result = process->failure;
    // One that was stopped before it started has no layers to tell of.
    if (process->is_confined && result.layers)
        probe_note(result.layers);
    if (process->supervisor)
        TEMP_FAILURE_RETRY(waitpid(process->supervisor, NULL, 0));
    close(process->control);
    tree_free(&process->tree);
    free(process);
    return result;
}

static char *describe_signal(int signal) {
    static const char *const names[] = {
        [SIGABRT] = "SIGABRT", [SIGALRM] = "SIGALRM", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGHUP] = "SIGHUP",   [SIGILL] = "SIGILL",   [SIGINT] = "SIGINT",   [SIGKILL] = "SIGKILL",
        [SIGPIPE] = "SIGPIPE", [SIGSEGV] = "SIGSEGV", [SIGSYS] = "SIGSYS",   [SIGTERM] = "SIGTERM",
        [SIGTRAP] = "SIGTRAP", [SIGQUIT] = "SIGQUIT", [SIGUSR1] = "SIGUSR1", [SIGUSR2] = "SIGUSR2"};
    if ((size_t)signal < COUNT_OF(names) && names[signal])
        return xformat("was ended by %s (%s)", names[signal], strsignal(signal));
    return xformat("was ended by signal %d", signal);
}

char *process_describe(const ProcessResult *result) {
    static const char *const limits[] = {
        [PROCESS_LIMIT_NONE] = "resources",  [PROCESS_LIMIT_CPU] = "CPU time",
        [PROCESS_LIMIT_WALL] = "time",       [PROCESS_LIMIT_MEMORY] = "memory",
        [PROCESS_LIMIT_DISK] = "disk space", [PROCESS_LIMIT_TASKS] = "processes and threads",
        [PROCESS_LIMIT_OUTPUT] = "output"};
    switch (result->end) {
    case PROCESS_EXITED:
        return xformat("exited with status %d", result->exit_status);
    case PROCESS_SIGNALLED:
        return describe_signal(result->signal);
    case PROCESS_LIMITED:
        return xformat("went past its limit on %s", limits[result->limit]);
    case PROCESS_KILLED:
        return xstrdup("was stopped");
    default:
        return xformat("could not be run: %s", result->failure);
    }
}
