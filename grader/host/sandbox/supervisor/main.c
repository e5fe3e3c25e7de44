#include "host/sandbox/supervisor/supervisor.h"

#include "base/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL = STDIN_FILENO };

static int failure_channel = -1;

void supervisor_fail_to(int channel) {
    failure_channel = channel;
}

void supervisor_fail(const char *format, ...) {
    News news = {.kind = NEWS_FAILED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(news.failure, sizeof news.failure, format, arguments);
    va_end(arguments);
    ProcessResult result = {.end = PROCESS_FAILED};
    memcpy(result.failure, news.failure, sizeof result.failure);
    if (failure_channel >= 0)
        socket_send(failure_channel, &news, sizeof news);
    else
        socket_send(CONTROL, &result, sizeof result);
    _exit(2);
}

static void close_all_but_control(void) {
    enum { CLOSE_RANGE = 436 }; // one number on every architecture
    if (syscall(CLOSE_RANGE, CONTROL + 1, ~0u, 0) == 0)
        return;
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        supervisor_fail("cannot read /proc: %s", strerror(errno));
    for (struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > CONTROL && fd != dirfd(open_files))
            close(fd);
    }
    closedir(open_files);
}

// Lets go of all that the grader had open, and of how it treated signals.
static void detach(void) {
    close_all_but_control();
    if (open("/dev/null", O_RDWR) != STDOUT_FILENO || dup(STDOUT_FILENO) != STDERR_FILENO)
        supervisor_fail("cannot open /dev/null: %s", strerror(errno));
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
}

// Returns the child's end.
static int open_channel(Running *running) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        supervisor_fail("cannot make a socket: %s", strerror(errno));
    running->channel = ends[0];
    return ends[1];
}

// Many machines have bwrap and forbid what it does, so the only test is to try.
static bool start_in_namespaces(const SandboxRequest *request, Running *running,
                                bool user_namespace) {
    int far_end = open_channel(running);
    running->child = namespaces_start(request, far_end, user_namespace);
    close(far_end);
    char any_news;
    running->in_namespaces = running->child && request_send(running->channel, request) &&
                             recv(running->channel, &any_news, 1, MSG_PEEK) == 1;
    if (running->in_namespaces) {
        close_descriptors(request);
        return true;
    }
    close(running->channel);
    while (wait(NULL) > 0) {
    }
    return false;
}

static uid_t start_without_namespaces(const SandboxRequest *request, Running *running) {
    bool needs_uid = request->fixed.confined && !landlock_version(request);
    uid_t uid = needs_uid ? identity_borrow(request) : 0;
    int far_end = open_channel(running);
    running->child = launch(request, far_end, 0, uid);
    close(far_end);
    return uid;
}

// Returns the user that was borrowed for the program, or 0.
static uid_t start(const SandboxRequest *request, Running *running) {
    if (request->fixed.allowed & SANDBOX_NAMESPACES) {
        // In a user namespace, root could no longer reach a checkout in another user's home.
        if (geteuid() == 0 && start_in_namespaces(request, running, false))
            return 0;
        if (start_in_namespaces(request, running, true))
            return 0;
    }
    return start_without_namespaces(request, running);
}

int main(int argc, char **argv) {
    if (isatty(CONTROL))
        die("%s is started by cudalab, not by hand", argv[0]);
    detach();
    prctl(PR_SET_DUMPABLE, 0); // keeps the program out of our memory and descriptors
    if (argc == 2 && equal(argv[1], "--init"))
        namespaces_init(CONTROL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    SandboxRequest request;
    if (!request_receive(CONTROL, &request))
        return 2;
    request_prepare(&request);
    Running running = {.control = CONTROL, .started = clock_seconds()};
    if (request.fixed.limits.disk_bytes)
        running.scratch_bytes = folder_bytes(request.scratch);
    uid_t uid = start(&request, &running);
    ProcessResult result = watch(&request, &running);
    if (uid)
        identity_return(&request);
    socket_send(CONTROL, &result, sizeof result);
    _exit(0);
}
