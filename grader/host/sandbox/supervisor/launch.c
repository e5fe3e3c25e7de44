// The last steps before exec, in the process that becomes the program.
#include "host/sandbox/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// Each pipe or socket holds some memory that no process shows.
enum { MOST_OPEN_FILES = 1024 };

static void lower_limit(int resource, rlim_t soft, rlim_t hard) {
    struct rlimit old;
    if (getrlimit(resource, &old) == 0)
        setrlimit(resource, &(struct rlimit){soft < old.rlim_max ? soft : old.rlim_max,
                                             hard < old.rlim_max ? hard : old.rlim_max});
}

// The supervisor enforces the limits on the whole tree. These hold between its looks.
static void apply_rlimits(const ProcessLimits *limits, bool own_user) {
    lower_limit(RLIMIT_CORE, 1, 1); // unlike 0, this also stops a dump piped to a crash reporter
    if (limits->cpu_seconds > 0)
        lower_limit(RLIMIT_CPU, (rlim_t)limits->cpu_seconds + 2, (rlim_t)limits->cpu_seconds + 3);
    if (limits->disk_bytes)
        lower_limit(RLIMIT_FSIZE, limits->disk_bytes, limits->disk_bytes);
    // It counts all of a user's tasks, including those of programs that share the scratch folder.
    if (limits->tasks && own_user)
        lower_limit(RLIMIT_NPROC, 8 * (rlim_t)limits->tasks, 8 * (rlim_t)limits->tasks);
}

// When the machine or container runs out of memory, the kernel should end the program, not us.
static void volunteer_for_oom_killer(void) {
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (score >= 0) {
        (void)!write(score, "1000", 4);
        close(score);
    }
}

static SandboxLayers confine(const SandboxRequest *request, SandboxLayers layers, int rules,
                             uid_t uid) {
    if (request->fixed.allowed & SANDBOX_RLIMITS) {
        apply_rlimits(&request->fixed.limits, uid != 0);
        lower_limit(RLIMIT_NOFILE, MOST_OPEN_FILES, MOST_OPEN_FILES);
        layers |= SANDBOX_RLIMITS;
    }
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (rules >= 0 && landlock_apply(request, rules))
        layers |= SANDBOX_LANDLOCK;
    if (uid && !identity_assume(uid))
        supervisor_fail("cannot become user %u: %s", uid, strerror(errno));
    if (uid)
        layers |= SANDBOX_UID;
    identity_drop_capabilities(uid == 0);
    if ((request->fixed.allowed & SANDBOX_SECCOMP) && seccomp_apply(request, layers))
        layers |= SANDBOX_SECCOMP;
    if (request->fixed.must_protect && !sandbox_protects(layers))
        supervisor_fail("a sandbox is required, and the layers that work here (%s) are too few",
                        sandbox_layers_text(layers));
    return layers;
}

static int duplicate_above(int fd, int floor) {
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, floor);
    if (copy < 0)
        supervisor_fail("cannot pass a descriptor on: %s", strerror(errno));
    return copy;
}

// Goes by way of high numbers, since a wanted number may be in use. Returns the moved channel.
static int arrange_descriptors(const SandboxRequest *request, int channel, int *program) {
    const ProcessDescriptor *descriptors = request->fixed.descriptors;
    size_t count = request->fixed.descriptor_count;
    int floor = STDERR_FILENO + 1, copies[REQUEST_MAX_DESCRIPTORS];
    for (size_t i = 0; i < count; i++)
        floor = descriptors[i].as >= floor ? descriptors[i].as + 1 : floor;
    channel = duplicate_above(channel, floor);
    supervisor_fail_to(channel);
    if (*program >= 0)
        *program = duplicate_above(*program, floor);
    for (size_t i = 0; i < count; i++)
        copies[i] = duplicate_above(descriptors[i].fd, floor);
    dup2(STDOUT_FILENO, STDIN_FILENO); // /dev/null
    for (size_t i = 0; i < count; i++)
        if (dup2(copies[i], descriptors[i].as) < 0)
            supervisor_fail("cannot pass descriptor %d on: %s", descriptors[i].as, strerror(errno));
    return channel;
}

static _Noreturn void become_program(const SandboxRequest *request, int channel,
                                     SandboxLayers layers, int rules, uid_t uid) {
    supervisor_fail_to(channel);
    setpgid(0, 0);
    prctl(PR_SET_DUMPABLE, 1); // gives us back our files in /proc, as exec would
    if (*request->folder && chdir(request->folder) != 0)
        supervisor_fail("cannot enter %s: %s", request->folder, strerror(errno));
    // A borrowed user may run a program that lies in a folder closed to it, such as the cache.
    int program = uid ? open(request->program, O_PATH | O_CLOEXEC) : -1;
    if (request->fixed.confined) {
        volunteer_for_oom_killer();
        layers = confine(request, layers, rules, uid);
    } else {
        apply_rlimits(&request->fixed.limits, false);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    channel = arrange_descriptors(request, channel, &program);
    socket_send(channel, &(News){.kind = NEWS_STARTING, .layers = layers}, sizeof(News));
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    char *const *argv = (char *const *)request->argv.items, *nothing[] = {NULL};
    char *const *environment =
        request->environment.count ? (char *const *)request->environment.items : nothing;
    execve(request->program, argv, environment);
    if (errno == EACCES && program >= 0)
        fexecve(program, argv, environment);
    supervisor_fail("cannot run %s: %s", request->program, strerror(errno));
}

void close_descriptors(const SandboxRequest *request) {
    for (size_t i = 0; i < request->fixed.descriptor_count; i++)
        close(request->fixed.descriptors[i].fd);
}

pid_t launch(const SandboxRequest *request, int channel, SandboxLayers layers, uid_t uid) {
    int rules = landlock_prepare(request, layers & SANDBOX_NAMESPACES);
    pid_t program = fork();
    if (program < 0)
        supervisor_fail("cannot start a process: %s", strerror(errno));
    if (program == 0)
        become_program(request, channel, layers, rules, uid);
    landlock_keep_rules(request, program);
    close_descriptors(request);
    return program;
}
