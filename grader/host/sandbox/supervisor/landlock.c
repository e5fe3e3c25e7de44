// The second layer: the kernel refuses every file that is not listed. It needs no privilege.
#include "host/sandbox/supervisor/supervisor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// The kernel's interface (landlock(7)), stated here because headers are often older than kernels.
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_FOLDER = 1 << 3,
    FIRST_VERSION_RIGHTS = (1 << 13) - 1,
    REFER = 1 << 13,    // version 2
    TRUNCATE = 1 << 14, // version 3

    READING = EXECUTE | READ_FILE | READ_FOLDER,
    WRITING = WRITE_FILE | TRUNCATE,
    FILE_RIGHTS = EXECUTE | READ_FILE | WRITING,
};
enum { BIND_AND_CONNECT_TCP = 3, SCOPE_SOCKETS_AND_SIGNALS = 3 };

typedef struct {
    uint64_t files, network, scoped;
} Ruleset;

typedef struct __attribute__((packed)) {
    uint64_t rights;
    int32_t fd;
} PathRule;

static const char *const machine_facts[] = {"/proc/cpuinfo", "/proc/meminfo", "/proc/stat",
                                            "/proc/sys/vm"};

int landlock_version(const SandboxRequest *request) {
    if (!(request->fixed.allowed & SANDBOX_LANDLOCK))
        return 0;
    long version = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
    return version > 0 ? (int)version : 0;
}

static uint64_t known_rights(int version) {
    return FIRST_VERSION_RIGHTS | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0);
}

// The path stays open: on 9p (WSL's Windows drives) a rule lasts only as long as that.
static void allow(int rules, const char *path, uint64_t rights) {
    int fd = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return;
    PathRule rule = {S_ISDIR(status.st_mode) ? rights : rights & FILE_RIGHTS, fd};
    syscall(ADD_RULE, rules, RULE_PATH_BENEATH, &rule, 0);
}

int landlock_prepare(const SandboxRequest *request, bool in_namespaces) {
    int version = landlock_version(request);
    if (!version)
        return -1;
    uint64_t all = known_rights(version);
    Ruleset ruleset = {all, version >= 4 ? BIND_AND_CONNECT_TCP : 0,
                       version >= LANDLOCK_SCOPES_SIGNALS ? SCOPE_SOCKETS_AND_SIGNALS : 0};
    int rules = (int)syscall(CREATE_RULESET, &ruleset, sizeof ruleset, 0);
    if (rules < 0)
        return -1;
    LIST_FOR_EACH (path, &request->readable)
        allow(rules, *path, READING);
    // Landlock guards other processes' memory, environment and descriptors in /proc, but not their
    // command lines, where a seed may stand. The GPU's driver reads all over it.
    if (in_namespaces || request->fixed.gpu)
        allow(rules, "/proc", READING);
    for (size_t i = 0; !in_namespaces && i < COUNT_OF(machine_facts); i++)
        allow(rules, machine_facts[i], READING);
    allow(rules, "/sys/devices/system/cpu", READING);
    allow(rules, request->scratch, all);
    Words devices = paths_of_devices(request);
    LIST_FOR_EACH (device, &devices)
        allow(rules, *device, (READING | WRITING) & all);
    words_free(&devices);
    return rules;
}

bool landlock_apply(const SandboxRequest *request, int rules) {
    allow(rules, "/proc/self", READING);
    // The driver names its threads through /proc/self/task, and fails to start if it cannot.
    if (request->fixed.gpu)
        allow(rules, "/proc/self/task", WRITING & known_rights(landlock_version(request)));
    return syscall(RESTRICT_SELF, rules, 0) == 0;
}

// A rule in /proc is lost if the kernel drops the entry from its cache, which it cannot while open.
void landlock_keep_rules(const SandboxRequest *request, pid_t program) {
    char *threads = xformat("/proc/%d/task", program);
    if (request->fixed.confined)
        (void)open(threads, O_PATH | O_CLOEXEC); // which holds its parent too
    free(threads);
}
