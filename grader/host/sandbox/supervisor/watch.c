// Waits for the program, enforces its limits, and ends all that it started.
#include "host/sandbox/supervisor/supervisor.h"

#include "host/sandbox/stopwatch.h"
#include "host/sandbox/tree.h"

#include <errno.h>
#include <fts.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_EVERY_MS = 20,
    IDLE_MS = 250,
    LOOKS_PER_DISK_LOOK = 5,
    HELPERS_IN_NAMESPACES = 2, // bwrap and our first process
    BYTES_PER_ENTRY = 4096,    // so that a flood of empty files counts too
};
static const double INIT_PATIENCE_SECONDS = 2;
static const double KILL_PATIENCE_SECONDS = 30; // a process can be stuck in a driver

typedef struct {
    const SandboxRequest *request;
    const Running *running;
    int signals;
    Tree tree;
    FairStopwatch stopwatch;
    bool child_ended, told_to_end, interrupted, is_paused;
    int wait_status;
    ProcessResult result;
} Watch;

int open_signals(void) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    int signals = signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        supervisor_fail("cannot wait for signals: %s", strerror(errno));
    return signals;
}

uint64_t folder_bytes(const char *path) {
    int options = FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV;
    FTS *walk = *path ? fts_open((char *[]){(char *)path, NULL}, options, NULL) : NULL;
    if (!walk)
        return 0;
    uint64_t total = 0;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        uint64_t bytes = entry->fts_info == FTS_F ? entry->fts_statp->st_blocks * 512 : 0;
        total += bytes > BYTES_PER_ENTRY ? bytes : BYTES_PER_ENTRY;
        // A folder that the program has locked would hide its contents from the next look.
        if (entry->fts_info == FTS_DNR)
            chmod(entry->fts_accpath, S_IRWXU);
    }
    fts_close(walk);
    return total;
}

// Returns whether any child is left.
static bool reap(Watch *watch) {
    struct signalfd_siginfo signal;
    while (read(watch->signals, &signal, sizeof signal) > 0)
        watch->interrupted |= signal.ssi_signo == SIGTERM;
    for (;;) {
        int status;
        pid_t ended = waitpid(-1, &status, WNOHANG);
        if (ended <= 0)
            return ended == 0;
        if (ended == watch->running->child) {
            watch->child_ended = true;
            watch->wait_status = status;
        }
    }
}

static void note_usage(Watch *watch, double cpu_seconds, uint64_t memory_bytes) {
    ProcessUsage *usage = &watch->result.usage;
    usage->wall_seconds = clock_seconds() - watch->running->started;
    if (cpu_seconds > usage->cpu_seconds)
        usage->cpu_seconds = cpu_seconds;
    if (memory_bytes > usage->peak_memory_bytes)
        usage->peak_memory_bytes = memory_bytes;
}

static ProcessLimit exceeded_space(const Watch *watch, bool look_at_disk) {
    const ProcessLimits *limits = &watch->request->fixed.limits;
    if (limits->memory_bytes && watch->result.usage.peak_memory_bytes > limits->memory_bytes)
        return PROCESS_LIMIT_MEMORY;
    if (limits->disk_bytes && look_at_disk &&
        folder_bytes(watch->request->scratch) > watch->running->scratch_bytes + limits->disk_bytes)
        return PROCESS_LIMIT_DISK;
    return PROCESS_LIMIT_NONE;
}

static ProcessLimit look(Watch *watch, bool look_at_disk) {
    const ProcessLimits *limits = &watch->request->fixed.limits;
    int helpers = watch->running->in_namespaces ? HELPERS_IN_NAMESPACES : 0;
    int max_tasks = limits->tasks ? limits->tasks + helpers : 0;
    tree_scan(&watch->tree, max_tasks);
    note_usage(watch, watch->tree.cpu_seconds, watch->tree.memory_bytes);
    if (max_tasks && watch->tree.tasks > max_tasks)
        return PROCESS_LIMIT_TASKS;
    if (limits->cpu_seconds > 0 && watch->result.usage.cpu_seconds > limits->cpu_seconds)
        return PROCESS_LIMIT_CPU;
    double seconds = stopwatch_look(&watch->stopwatch, watch->tree.activity < PROCESS_RUNNABLE,
                                    watch->result.usage.cpu_seconds);
    if (limits->wall_seconds > 0 && seconds > limits->wall_seconds)
        return PROCESS_LIMIT_WALL;
    return exceeded_space(watch, look_at_disk);
}

static void signal_tree(Watch *watch, int signal) {
    tree_scan(&watch->tree, 0);
    LIST_FOR_EACH (member, &watch->tree.members)
        kill(*member, signal);
}

// Ctrl-Z does not reach the program's session. Left to run, the program could spend its time on
// waiting for the grader.
static void set_paused(Watch *watch, bool is_paused) {
    if (is_paused || watch->is_paused)
        signal_tree(watch, is_paused ? SIGSTOP : SIGCONT);
    watch->is_paused = is_paused;
}

static void wait_for_reason_to_end(Watch *watch) {
    const ProcessLimits *limits = &watch->request->fixed.limits;
    bool has_limits = limits->cpu_seconds > 0 || limits->wall_seconds > 0 || limits->memory_bytes ||
                      limits->tasks || limits->disk_bytes;
    double last_look = clock_seconds();
    for (int looks = 0; !watch->result.limit;) {
        struct pollfd events[] = {{.fd = watch->running->control, .events = POLLIN},
                                  {.fd = watch->signals, .events = POLLIN}};
        poll(events, COUNT_OF(events), has_limits ? LOOK_EVERY_MS : IDLE_MS);
        reap(watch);
        // A fork of the grader may hold the socket open after the grader's death.
        watch->told_to_end = events[0].revents || getppid() != watch->request->fixed.grader_pid;
        if (watch->child_ended || watch->told_to_end || watch->interrupted)
            return;
        set_paused(watch, pid_is_stopped(watch->request->fixed.grader_pid));
        if (has_limits && clock_seconds() - last_look >= LOOK_EVERY_MS * 1e-3) {
            watch->result.limit = look(watch, ++looks % LOOKS_PER_DISK_LOOK == 0);
            last_look = clock_seconds();
        }
    }
}

static void pause_for_child(const Watch *watch) {
    poll(&(struct pollfd){.fd = watch->signals, .events = POLLIN}, 1, LOOK_EVERY_MS);
}

static void end_tree(Watch *watch) {
    FairStopwatch waited = stopwatch_start(0);
    set_paused(watch, false);
    if (watch->running->in_namespaces) {
        // Our first process there ends the rest, and tells us if the program had died already.
        shutdown(watch->running->channel, SHUT_WR);
        while (reap(watch) && stopwatch_look(&waited, true, 0) < INIT_PATIENCE_SECONDS)
            pause_for_child(watch);
    } else {
        if (!watch->child_ended)
            kill(watch->running->child, SIGKILL);
        // At one stroke, however fast they multiply.
        if (kill(-watch->running->child, SIGKILL) == 0)
            pause_for_child(watch);
    }
    while (reap(watch) && stopwatch_look(&waited, true, 0) < KILL_PATIENCE_SECONDS) {
        signal_tree(watch, SIGKILL);
        pause_for_child(watch);
    }
}

// Returns whether the program's wait status is known.
static bool read_news(Watch *watch) {
    bool known = !watch->running->in_namespaces && watch->child_ended;
    News news;
    while (recv(watch->running->channel, &news, sizeof news, MSG_DONTWAIT) == sizeof news) {
        if (news.kind == NEWS_STARTING)
            watch->result.layers = news.layers;
        if (news.kind == NEWS_FAILED)
            memcpy(watch->result.failure, news.failure, sizeof news.failure);
        if (news.kind == NEWS_ENDED) {
            watch->wait_status = news.wait_status;
            known = true;
        }
    }
    return known;
}

// Space counts even if the program ended before we looked, so that luck does not decide.
static ProcessLimit final_limit(const Watch *watch, int signal) {
    const ProcessLimits *limits = &watch->request->fixed.limits;
    if (signal == SIGXFSZ && limits->disk_bytes)
        return PROCESS_LIMIT_DISK;
    if (signal == SIGXCPU && limits->cpu_seconds > 0)
        return PROCESS_LIMIT_CPU;
    return watch->result.limit ? watch->result.limit : exceeded_space(watch, true);
}

static void conclude(Watch *watch) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    note_usage(watch,
               (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                   (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e-6,
               (uint64_t)used.ru_maxrss * 1024);
    ProcessResult *result = &watch->result;
    bool known = read_news(watch);
    int signal = known && WIFSIGNALED(watch->wait_status) ? WTERMSIG(watch->wait_status) : 0;
    result->limit = final_limit(watch, signal);
    result->memory_limit_bytes = watch->request->fixed.limits.memory_bytes;
    if (watch->interrupted || (!known && !result->limit && !watch->told_to_end))
        strcpy(result->failure, "its supervisor was ended from outside");

    if (result->failure[0]) {
        result->end = PROCESS_FAILED;
    } else if (result->limit) {
        result->end = PROCESS_LIMITED;
    } else if (!known || (watch->told_to_end && signal == SIGKILL)) {
        result->end = PROCESS_KILLED;
    } else {
        result->end = signal ? PROCESS_SIGNALLED : PROCESS_EXITED;
        result->signal = signal;
        result->exit_status = signal ? 0 : WEXITSTATUS(watch->wait_status);
    }
}

ProcessResult watch(const SandboxRequest *request, const Running *running) {
    Watch watch = {.request = request,
                   .running = running,
                   .signals = open_signals(),
                   .tree.root = getpid(),
                   .stopwatch = stopwatch_start(0)};
    wait_for_reason_to_end(&watch);
    end_tree(&watch);
    conclude(&watch);
    tree_free(&watch.tree);
    return watch.result;
}
