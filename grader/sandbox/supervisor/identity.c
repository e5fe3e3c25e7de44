// Root's last resort where there are neither namespaces nor Landlock: a user that owns nothing but
// the scratch folder.
#include "sandbox/supervisor/supervisor.h"

#include <fcntl.h>
#include <ftw.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// Ranges that no account uses. A container may map only the first 65536 ids.
static const struct { uid_t first, count; } uid_ranges[] = {{0x7000000, 0x1000000}, {60578, 600}};

static uid_t new_owner, new_group; // nftw passes no context
static struct stat scratch_status;
static int scratch_lock = -1;

static int hand_over_entry(const char *path, const struct stat *status, int type, struct FTW *at) {
    (void)type, (void)at;
    // A file with a second name may also live outside the folder.
    if (S_ISDIR(status->st_mode) || status->st_nlink == 1)
        (void)!lchown(path, new_owner, new_group);
    return 0;
}

static void hand_over(const char *scratch, uid_t owner, gid_t group) {
    new_owner = owner;
    new_group = group;
    char *inside = xformat("%s/.", scratch);
    nftw(inside, hand_over_entry, 16, FTW_PHYS | FTW_MOUNT | FTW_DEPTH);
    free(inside);
}

bool identity_assume(uid_t uid) {
    return setgroups(0, NULL) == 0 && setresgid(uid, uid, uid) == 0 &&
           setresuid(uid, uid, uid) == 0;
}

static bool can_read_or_missing(const char *path, bool exists) {
    return !exists || access(path, R_OK) == 0;
}

static bool could_work_as(const Request *request, uid_t uid) {
    pid_t trial = fork();
    if (trial == 0) {
        bool *exists = xcalloc(request->readable.count, sizeof *exists);
        for (size_t i = 0; i < request->readable.count; i++)
            exists[i] = access(request->readable.items[i], F_OK) == 0;
        bool works = identity_assume(uid) && access(request->program, X_OK) == 0 &&
                     access(request->folder, X_OK) == 0 &&
                     (!*request->scratch || access(request->scratch, W_OK) == 0);
        for (size_t i = 0; works && i < request->readable.count; i++)
            works = can_read_or_missing(request->readable.items[i], exists[i]);
        Strings devices = paths_of_devices(request);
        LIST_FOR_EACH (device, &devices)
            works = works && access(*device, R_OK) == 0;
        _exit(!works);
    }
    int status;
    return trial > 0 && waitpid(trial, &status, 0) == trial && status == 0;
}

uid_t identity_borrow(const Request *request) {
    if (!(request->fixed.allowed & SANDBOX_UID) || geteuid() != 0)
        return 0;
    // Programs that share a scratch folder share its user, and hold a lock while they do.
    uint64_t key = getpid();
    scratch_lock = open(request->scratch, O_RDONLY | O_CLOEXEC);
    if (scratch_lock >= 0 && flock(scratch_lock, LOCK_SH) == 0 &&
        fstat(scratch_lock, &scratch_status) == 0)
        key = scratch_status.st_ino;
    for (size_t i = 0; i < COUNT_OF(uid_ranges); i++) {
        uid_t uid = uid_ranges[i].first + key % uid_ranges[i].count;
        if (scratch_lock >= 0)
            hand_over(request->scratch, uid, uid);
        if (could_work_as(request, uid))
            return uid;
    }
    identity_return(request);
    return 0;
}

void identity_return(const Request *request) {
    if (scratch_lock >= 0 && flock(scratch_lock, LOCK_EX | LOCK_NB) == 0)
        hand_over(request->scratch, geteuid(), getegid());
    if (scratch_lock >= 0)
        close(scratch_lock);
    scratch_lock = -1;
}

// Root keeps its right to pass permission checks, without which it could not work in another user's
// checkout. The other layers still decide which files it sees.
void identity_drop_capabilities(bool keep_file_access) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct old[2] = {0}, kept[2] = {0};
    if (keep_file_access && geteuid() == 0 && syscall(SYS_capget, &header, old) == 0)
        kept[0].permitted = kept[0].effective = old[0].permitted & 1u << CAP_DAC_OVERRIDE;
    syscall(SYS_capset, &header, kept);
}
