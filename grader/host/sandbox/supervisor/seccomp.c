// The third layer: system calls that no lab needs fail with EPERM. It lists what is refused, not
// what is allowed, so that a newer C library or driver cannot make a correct program fail.
#include "host/sandbox/supervisor/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *const always_refused[] = {
    // The network, and other programs' sockets and queues.
    "connect", "accept", "accept4", "shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv",
    "msgctl", "semget", "semop", "semtimedop", "semctl", "mq_open", "mq_unlink",
    // Other processes, and leaving the process group.
    "ptrace", "process_vm_readv", "process_vm_writev", "process_madvise", "pidfd_getfd",
    "pidfd_send_signal", "kcmp", "setsid", "setpgid", "setpriority", "ioprio_set",
    // Ways round the other layers, and rarely used parts of the kernel.
    "io_uring_setup", "unshare", "setns", "mount", "umount2", "pivot_root", "chroot", "fsopen",
    "open_tree", "move_mount", "open_by_handle_at", "bpf", "perf_event_open", "userfaultfd",
    "keyctl", "add_key", "request_key", "syslog", "fanotify_init", "inotify_add_watch", NULL};

// Landlock does not guard a file's attributes.
static const char *const attribute_calls[] = {
    "chown",        "fchown",       "lchown",   "fchownat",  "utime",     "utimes",
    "futimesat",    "utimensat",    "setxattr", "lsetxattr", "fsetxattr", "removexattr",
    "lremovexattr", "fremovexattr", "truncate", NULL};
static const char *const mode_calls[] = {"chmod", "fchmod", "fchmodat", NULL};
// fchmodat2, setxattrat, removexattrat and file_setattr, which libseccomp may be too old to name.
static const int new_attribute_calls[] = {452, 463, 466, 469};

static const char *const signal_calls[] = {
    "kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", NULL};

static const char *const scheduling_calls[] = {"sched_setaffinity", "sched_setscheduler",
                                               "sched_setparam", "sched_setattr", NULL};

static const char *const creating_calls[] = {
    "creat",     "mkdir",  "mkdirat",  "mknod",     "mknodat", "link",     "linkat", "symlink",
    "symlinkat", "rename", "renameat", "renameat2", "unlink",  "unlinkat", "rmdir",  NULL};

#define REFUSAL SCMP_ACT_ERRNO(EPERM)

static void refuse_all(scmp_filter_ctx filter, const char *const *names) {
    for (; *names; names++)
        seccomp_rule_add(filter, REFUSAL, seccomp_syscall_resolve_name(*names), 0);
}

static void refuse_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition) {
    seccomp_rule_add_array(filter, REFUSAL, call, 1, &condition);
}

static struct scmp_arg_cmp masked_is(unsigned argument, uint32_t mask, uint32_t value) {
    return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value);
}

// The kernel ignores the upper half of an int argument, so a test for equality must too.
static struct scmp_arg_cmp int_is(unsigned argument, uint32_t value) {
    return masked_is(argument, UINT32_MAX, value);
}

// The driver makes local sockets. Without connect, only datagrams could reach anyone.
static void refuse_network(scmp_filter_ctx filter) {
    enum { SOCKET_TYPE_MASK = 0xf };
    const int calls[] = {SCMP_SYS(socket), SCMP_SYS(socketpair)};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        refuse_if(filter, calls[i], SCMP_A0(SCMP_CMP_NE, AF_UNIX));
        refuse_if(filter, calls[i], masked_is(1, SOCKET_TYPE_MASK, SOCK_DGRAM));
        refuse_if(filter, calls[i], masked_is(1, SOCKET_TYPE_MASK, SOCK_RAW));
    }
}

static void refuse_signals_to_others(scmp_filter_ctx filter) {
    for (const char *const *name = signal_calls; *name; name++)
        refuse_if(filter, seccomp_syscall_resolve_name(*name), SCMP_A0(SCMP_CMP_NE, getpid()));
    // A descriptor's owner is sent SIGIO.
    refuse_if(filter, SCMP_SYS(fcntl), int_is(1, F_SETOWN));
    refuse_if(filter, SCMP_SYS(fcntl), int_is(1, F_SETOWN_EX));
    refuse_if(filter, SCMP_SYS(ioctl), int_is(1, FIOSETOWN));
    refuse_if(filter, SCMP_SYS(ioctl), int_is(1, SIOCSPGRP));
}

// Time does not count while a program is stopped, so it must not stop itself.
static void refuse_stopping(scmp_filter_ctx filter) {
    const int signals[] = {SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
    for (const char *const *name = signal_calls; *name; name++)
        for (size_t i = 0; i < COUNT_OF(signals); i++)
            refuse_if(filter, seccomp_syscall_resolve_name(*name),
                      int_is(strstr(*name, "tg") ? 2 : 1, signals[i])); // after a thread's id
}

static void refuse_attribute_changes(scmp_filter_ctx filter, bool compiler) {
    refuse_all(filter, attribute_calls);
    if (!compiler)
        refuse_all(filter, mode_calls);
    for (size_t i = 0; i < COUNT_OF(new_attribute_calls); i++)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), new_attribute_calls[i], 0);
    // Before version 3, Landlock takes this for reading.
    refuse_if(filter, SCMP_SYS(open), masked_is(1, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC));
    refuse_if(filter, SCMP_SYS(openat), masked_is(2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC));
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), seccomp_syscall_resolve_name("openat2"), 0);
}

// Any user may write in /tmp, so a user of its own is not enough for a program without a scratch
// folder. The GPU's driver does not start under this.
static void refuse_new_files(scmp_filter_ctx filter) {
    const uint32_t flags[] = {O_CREAT, O_TRUNC, O_TMPFILE};
    refuse_all(filter, creating_calls);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        refuse_if(filter, SCMP_SYS(open), masked_is(1, flags[i], flags[i]));
        refuse_if(filter, SCMP_SYS(openat), masked_is(2, flags[i], flags[i]));
    }
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), seccomp_syscall_resolve_name("openat2"), 0);
    seccomp_rule_add(filter, REFUSAL, SCMP_SYS(bind), 0);
}

// What the GPU's driver may need, and a program on the simulator does not.
static void refuse_without_gpu(scmp_filter_ctx filter, SandboxLayers layers) {
    // Memory that would not show as any process's.
    refuse_all(filter, (const char *[]){"memfd_create", "memfd_secret", NULL});
    const uint32_t shared_without_file = MAP_SHARED | MAP_ANONYMOUS;
    refuse_if(filter, SCMP_SYS(mmap), masked_is(3, shared_without_file, shared_without_file));
    if (layers & (SANDBOX_NAMESPACES | SANDBOX_UID))
        return;
    for (const char *const *name = scheduling_calls; *name; name++)
        refuse_if(filter, seccomp_syscall_resolve_name(*name), SCMP_A0(SCMP_CMP_NE, 0));
}

bool seccomp_apply(const SandboxRequest *request, SandboxLayers layers) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter)
        return false;
    refuse_all(filter, always_refused);
    refuse_network(filter);
    refuse_stopping(filter);
    refuse_if(filter, SCMP_SYS(ioctl), int_is(1, TIOCSTI));
    refuse_if(filter, SCMP_SYS(prlimit64), SCMP_A0(SCMP_CMP_NE, 0));
    refuse_if(filter, SCMP_SYS(clone), masked_is(0, CLONE_NEWUSER, CLONE_NEWUSER));
    // A filter cannot see clone3's flags. The C library falls back on clone.
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), seccomp_syscall_resolve_name("clone3"), 0);
    if (!request->fixed.gpu)
        refuse_without_gpu(filter, layers);
    if ((layers & SANDBOX_UID) && !*request->scratch && !request->fixed.gpu)
        refuse_new_files(filter);
    if (!(layers & (SANDBOX_NAMESPACES | SANDBOX_UID))) {
        refuse_attribute_changes(filter, request->fixed.compiler);
        if (!(layers & SANDBOX_LANDLOCK) || landlock_version(request) < LANDLOCK_SCOPES_SIGNALS)
            refuse_signals_to_others(filter);
    }
    bool applied = seccomp_load(filter) == 0;
    seccomp_release(filter);
    return applied;
}
