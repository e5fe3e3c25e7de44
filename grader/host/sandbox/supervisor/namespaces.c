// The first layer: bubblewrap gives the program its own files, processes and network.
#include "host/sandbox/supervisor/supervisor.h"

#include "base/files.h"

#include <limits.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

// Real paths to mount, and the symbolic links that lead to them under their usual names.
typedef struct {
    Words mounts, links;
} View;

static bool read_link(const char *path, char target[PATH_MAX]) {
    ssize_t length = readlink(path, target, PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
    return length > 0;
}

// Adds each link that is met on the way along `path`, with its folder's real name.
static void add_links(View *view, const char *path, int depth) {
    char *partial = xstrdup(path), target[PATH_MAX];
    for (size_t end = 1; depth < MAX_LINKS && end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        partial[end] = '\0';
        if (read_link(partial, target)) {
            char *folder = path_folder(partial), *real = realpath(folder, NULL);
            const char *base = real && !equal(real, "/") ? real : "";
            words_addf(&view->links, "%s/%s", base, path_name(partial));
            char *next = target[0] == '/' ? xstrdup(target) : xformat("%s/%s", base, target);
            add_links(view, next, depth + 1);
            free(next);
            free(real);
            free(folder);
        }
        partial[end] = path[end];
    }
    free(partial);
}

// The real path, or NULL if there is none.
static char *follow(View *view, const char *path) {
    char *real = path[0] == '/' ? realpath(path, NULL) : NULL;
    if (real && !equal(real, path))
        add_links(view, path, 0);
    return real;
}

static void add_to_view(View *view, const char *path) {
    char *real = follow(view, path);
    if (real)
        words_add(&view->mounts, real);
    free(real);
}

static int add_library(struct dl_phdr_info *library, size_t size, void *view) {
    (void)size;
    add_to_view(view, library->dlpi_name);
    return 0;
}

static bool is_within(const char *path, const char *folder) {
    size_t length = equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static bool is_within_any(const char *path, const char *const *folders, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_within(path, folders[i]))
            return true;
    return false;
}

static int by_length(const void *a, const void *b) {
    return (int)strlen(*(char *const *)a) - (int)strlen(*(char *const *)b);
}

static void add_view_arguments(Words *argv, View *view, const char *scratch) {
    const char **mounts = view->mounts.items, **links = view->links.items;
    char target[PATH_MAX];
    if (!mounts)
        return;
    qsort(mounts, view->mounts.count, sizeof *mounts, by_length);
    for (size_t i = 0; i < view->mounts.count; i++)
        if (!is_within_any(mounts[i], mounts, i) && !(scratch && is_within(mounts[i], scratch)))
            WORDS_ADD(argv, "--ro-bind", mounts[i], mounts[i]);
    if (scratch)
        WORDS_ADD(argv, "--bind", scratch, scratch);
    for (size_t i = 0; i < view->links.count; i++)
        if (!is_within_any(links[i], mounts, view->mounts.count) &&
            !is_within_any(links[i], links, i) && !(scratch && is_within(links[i], scratch)) &&
            read_link(links[i], target))
            WORDS_ADD(argv, "--symlink", target, links[i]);
}

static void add_file_arguments(Words *argv, const SandboxRequest *request, const char *self) {
    View view = {0};
    LIST_FOR_EACH (path, &request->readable)
        add_to_view(&view, *path);
    add_to_view(&view, self);
    dl_iterate_phdr(add_library, &view);
    char *scratch = follow(&view, request->scratch), *folder = follow(&view, request->folder);
    WORDS_ADD(argv, "--proc", "/proc", "--dir", folder ? folder : "/");
    add_view_arguments(argv, &view, scratch);
    // bwrap's own /dev has terminals, which cost time and which no program here needs.
    WORDS_ADD(argv, "--symlink", "/proc/self/fd", "/dev/fd", "--symlink", "fd/0", "/dev/stdin",
              "--symlink", "fd/1", "/dev/stdout", "--symlink", "fd/2", "/dev/stderr", "--dir",
              "/dev/shm");
    Words devices = paths_of_devices(request);
    LIST_FOR_EACH (device, &devices)
        WORDS_ADD(argv, "--dev-bind", *device, *device);
    WORDS_ADD(argv, "--remount-ro", "/", "--chdir", "/");
    words_free(&devices);
    words_free(&view.mounts);
    words_free(&view.links);
    free(scratch);
    free(folder);
}

static pid_t spawn_with_channel(const Words *argv, int channel) {
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char *environment[] = {libraries ? xformat("LD_LIBRARY_PATH=%s", libraries) : NULL, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    pid_t pid;
    int error =
        posix_spawn(&pid, argv->items[0], &actions, NULL, (char *const *)argv->items, environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment[0]);
    return error ? 0 : pid;
}

pid_t namespaces_start(const SandboxRequest *request, int channel, bool user_namespace) {
    char self[PATH_MAX];
    if (!read_link("/proc/self/exe", self))
        return 0;
    char *bwrap =
        file_exists(CUDALAB_BWRAP) ? xstrdup(CUDALAB_BWRAP) : find_program("bwrap", getenv("PATH"));
    if (!bwrap)
        return 0;
    Words argv = {0};
    words_add(&argv, bwrap);
    free(bwrap);
    WORDS_ADD(&argv, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--as-pid-1",
              "--die-with-parent");
    if (user_namespace)
        WORDS_ADD(&argv, "--unshare-user-try");
    add_file_arguments(&argv, request, self);
    WORDS_ADD(&argv, self, "--init");
    pid_t pid = spawn_with_channel(&argv, channel);
    words_free(&argv);
    return pid;
}

// bwrap's own first process would report a death by signal as an exit status, and its own failure
// as the program's.
void namespaces_init(int channel) {
    supervisor_fail_to(channel);
    SandboxRequest request;
    if (getpid() != 1 || !request_receive(channel, &request))
        _exit(2);
    int signals = open_signals();
    pid_t program = launch(&request, channel, SANDBOX_NAMESPACES, 0);
    struct pollfd events[] = {{.fd = signals, .events = POLLIN}, {.fd = channel, .events = POLLIN}};
    News news = {.kind = NEWS_ENDED};
    for (bool ending = false;;) {
        int status;
        pid_t ended = waitpid(-1, &status, ending ? 0 : WNOHANG);
        if (ended < 0)
            break;
        if (ended == program)
            news.wait_status = status;
        struct signalfd_siginfo ignored;
        if (ended == 0 && poll(events, COUNT_OF(events), -1) > 0 && events[0].revents)
            (void)!read(signals, &ignored, sizeof ignored);
        ending |= ended == program || events[1].revents;
        if (ending)
            kill(-1, SIGKILL); // as process 1 of the namespace: everything in it, and nothing else
    }
    socket_send(channel, &news, sizeof news);
    _exit(0);
}
