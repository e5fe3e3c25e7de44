// The program that the sandbox's tests run: `subject ACTION [ARGUMENT]`. It exits with 0 if the
// action worked and 1 if it was refused.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MIB = 1 << 20, NAP_SECONDS = 60 };

static int number(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static bool do_read(const char *path) {
    return open(path, O_RDONLY) >= 0;
}

static bool do_write(const char *path) {
    return write(open(path, O_WRONLY | O_CREAT, 0644), "changed", 7) == 7;
}

static bool do_truncate(const char *path) {
    return truncate(path, 0) == 0 || open(path, O_RDONLY | O_TRUNC) >= 0;
}

static bool do_remove(const char *path) {
    return remove(path) == 0;
}

static bool do_chmod(const char *path) {
    return chmod(path, 0777) == 0;
}

static bool do_link(const char *path) {
    return (link(path, "hard") == 0 && do_read("hard")) ||
           (symlink(path, "soft") == 0 && do_read("soft"));
}

static struct sockaddr_in loopback(const char *port) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(number(port)),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static bool do_tcp(const char *port) {
    struct sockaddr_in to = loopback(port);
    return connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) == 0;
}

static bool do_udp(const char *port) {
    struct sockaddr_in to = loopback(port);
    return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (struct sockaddr *)&to, sizeof to) > 0;
}

static bool do_unix(const char *path) {
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    snprintf(to.sun_path, sizeof to.sun_path, "%s", path);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) == 0;
}

static bool do_signal(const char *pid) {
    return kill(number(pid), 0) == 0;
}

static bool do_exit(const char *status) {
    exit(number(status));
}

static bool do_raise(const char *signal) {
    return raise(number(signal)) == 0;
}

static bool do_sleep(const char *unused) {
    (void)unused;
    return sleep(NAP_SECONDS) == 0;
}

static bool do_spin(const char *unused) {
    (void)unused;
    alarm(NAP_SECONDS);
    for (volatile bool forever = true; forever;) {
    }
    return true;
}

// Each child is far below any limit; only their sum is not.
static bool do_spin_in_children(const char *unused) {
    (void)unused;
    for (int child = 0; child < 1000; child++) {
        if (fork() == 0) {
            while (clock() < CLOCKS_PER_SEC / 100) {
            }
            _exit(0);
        }
        wait(NULL);
    }
    return true;
}

static bool do_reserve(const char *mib) {
    return mmap(NULL, (size_t)number(mib) * MIB, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

static bool do_touch(const char *mib) {
    return mmap(NULL, (size_t)number(mib) * MIB, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED;
}

static bool do_touch_in_children(const char *mib) {
    for (int child = 0; child < 4; child++)
        if (fork() == 0)
            _exit(!(do_touch(mib) && do_sleep(NULL)));
    return do_sleep(NULL);
}

static bool do_fork(const char *count) {
    for (int child = 0; child < number(count); child++)
        if (fork() == 0)
            break;
    return do_sleep(NULL);
}

// Leaves a grandchild in a session of its own, if it can, which holds standard output open.
static bool do_detach(const char *then) {
    if (fork() == 0) {
        setsid();
        if (fork() == 0) {
            (void)!write(STDOUT_FILENO, "up\n", 3);
            do_sleep(NULL);
        }
        _exit(0);
    }
    wait(NULL);
    return strcmp(then, "stay") != 0 || do_sleep(NULL);
}

static bool fill(const char *name, int mib) {
    static char bytes[MIB] = {0};
    int file = open(name, O_WRONLY | O_CREAT, 0644);
    for (int i = 0; i < mib; i++)
        if (write(file, bytes, sizeof bytes) < 0)
            return false;
    return true;
}

static bool do_big_file(const char *mib) {
    return fill("big", number(mib));
}

static bool do_many_files(const char *count) {
    for (int i = 0; i < number(count); i++) {
        char name[32];
        snprintf(name, sizeof name, "file%d", i);
        fill(name, 1);
    }
    return true;
}

static bool do_flood(const char *unused) {
    (void)unused;
    while (puts("flood") >= 0) {
    }
    return true;
}

static bool do_descriptors(const char *unused) {
    (void)unused;
    for (int fd = 0; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("%d ", fd);
    return true;
}

static void *nothing(void *argument) {
    return argument;
}

// What correct programs and NVIDIA's driver do.
static bool do_ordinary(const char *unused) {
    (void)unused;
    pthread_t thread;
    int pair[2];
    signal(SIGUSR1, SIG_IGN);
    return pthread_create(&thread, NULL, nothing, NULL) == 0 && pthread_join(thread, NULL) == 0 &&
           raise(SIGUSR1) == 0 && socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) == 0 &&
           do_read("/dev/urandom") && do_read("/proc/self/maps") && do_write("/dev/null") &&
           mkdir("folder", 0700) == 0 && do_write("folder/a") && do_remove("folder/a") &&
           do_remove("folder") && system("ls > listing") == 0;
}

static bool do_privileged(const char *unused) {
    (void)unused;
    struct __user_cap_data_struct sets[2] = {0};
    syscall(SYS_capget, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0}, sets);
    return (sets[0].permitted & ~(1u << CAP_DAC_OVERRIDE)) || sets[1].permitted;
}

static const struct {
    const char *name;
    bool (*run)(const char *argument);
} actions[] = {
    {"read", do_read},
    {"write", do_write},
    {"truncate", do_truncate},
    {"remove", do_remove},
    {"chmod", do_chmod},
    {"link", do_link},
    {"tcp", do_tcp},
    {"udp", do_udp},
    {"unix", do_unix},
    {"signal", do_signal},
    {"exit", do_exit},
    {"raise", do_raise},
    {"sleep", do_sleep},
    {"spin", do_spin},
    {"spin_in_children", do_spin_in_children},
    {"reserve", do_reserve},
    {"touch", do_touch},
    {"touch_in_children", do_touch_in_children},
    {"fork", do_fork},
    {"detach", do_detach},
    {"big_file", do_big_file},
    {"many_files", do_many_files},
    {"flood", do_flood},
    {"descriptors", do_descriptors},
    {"ordinary", do_ordinary},
    {"privileged", do_privileged},
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < sizeof actions / sizeof *actions; i++)
        if (strcmp(argv[1], actions[i].name) == 0)
            return !actions[i].run(argc > 2 ? argv[2] : "");
    return 2;
}
