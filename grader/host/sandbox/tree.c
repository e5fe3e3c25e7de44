#include "host/sandbox/tree.h"

#include "base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MAX_DEPTH = 4096 };

// Fields of /proc/PID/stat, numbered as in proc(5).
enum {
    STAT_STATE = 3,
    STAT_PARENT,
    STAT_SESSION = 6,
    STAT_USER_TICKS = 14,
    STAT_SYSTEM_TICKS,
    STAT_REAPED_USER_TICKS,
    STAT_REAPED_SYSTEM_TICKS,
    STAT_THREADS = 20,
    STAT_RESIDENT_PAGES = 24,
    STAT_FIELDS,
};

static bool read_stat_file(const char *path, long long fields[STAT_FIELDS]) {
    char line[1024];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, line, sizeof line - 1);
    close(file);
    line[length > 0 ? length : 0] = '\0';
    // The program's name, in parentheses, may hold anything; the state follows it.
    char *cursor = strrchr(line, ')');
    if (!cursor || strlen(cursor) < sizeof ") S")
        return false;
    fields[STAT_STATE] = (unsigned char)cursor[strlen(") ")];
    cursor += strlen(") S");
    for (int field = STAT_PARENT; field < STAT_FIELDS; field++)
        fields[field] = strtoll(cursor, &cursor, 10);
    return true;
}

static bool read_stat(pid_t pid, long long fields[STAT_FIELDS]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    return read_stat_file(path, fields);
}

bool pid_is_stopped(pid_t pid) {
    long long fields[STAT_FIELDS];
    return read_stat(pid, fields) && fields[STAT_STATE] == 'T';
}

static void note_state(Tree *tree, long long state) {
    ProcessActivity activity = state == 'T' || state == 't' ? PROCESS_STOPPED
                               : state == 'R'               ? PROCESS_RUNNABLE
                               : state == 'D'               ? PROCESS_IN_DRIVER
                                                            : PROCESS_WAITING;
    tree->activity = activity > tree->activity ? activity : tree->activity;
}

// A process shows the state of its first thread only, and no memory if that one has ended. Returns
// its resident pages.
static long long read_threads(Tree *tree, pid_t pid) {
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (!threads)
        return 0;
    long long pages = 0, fields[STAT_FIELDS];
    for (struct dirent *entry;
         (!pages || tree->activity < PROCESS_RUNNABLE) && (entry = readdir(threads));) {
        snprintf(path, sizeof path, "/proc/%d/task/%s/stat", pid, entry->d_name);
        if (entry->d_name[0] != '.' && read_stat_file(path, fields)) {
            pages = pages ? pages : fields[STAT_RESIDENT_PAGES];
            note_state(tree, fields[STAT_STATE]);
        }
    }
    closedir(threads);
    return pages;
}

typedef enum { STRANGER, MEMBER, UNSURE } Kinship;

static Kinship find_kinship(const Tree *tree, const Map *seen, pid_t pid) {
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        if (pid == tree->root)
            return MEMBER;
        if (pid <= 1)
            return STRANGER;
        const uint64_t *known = map_find(seen, pid);
        if (known || (known = map_find(&tree->known, pid)))
            return (Kinship)*known;
        long long fields[STAT_FIELDS];
        if (!read_stat(pid, fields))
            break; // an ancestor has just ended; by the next scan its children are adopted
        if (fields[STAT_SESSION] == tree->root)
            return MEMBER; // even where, as in older gVisor, orphans go to process 1
        pid = (pid_t)fields[STAT_PARENT];
    }
    return UNSURE;
}

static void add_member(Tree *tree, pid_t pid) {
    long long fields[STAT_FIELDS];
    if (!read_stat(pid, fields))
        return;
    long long ticks = fields[STAT_REAPED_USER_TICKS] + fields[STAT_REAPED_SYSTEM_TICKS];
    if (pid != tree->root) {
        ticks += fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS];
        note_state(tree, fields[STAT_STATE]);
        long long pages =
            fields[STAT_THREADS] > 1 ? read_threads(tree, pid) : fields[STAT_RESIDENT_PAGES];
        tree->memory_bytes += pages * sysconf(_SC_PAGESIZE);
        tree->tasks += fields[STAT_THREADS] > 1 ? (int)fields[STAT_THREADS] : 1;
        LIST_PUSH(&tree->members, pid);
    }
    tree->cpu_seconds += (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

static bool is_past(const Tree *tree, int max_tasks) {
    return max_tasks && tree->tasks > max_tasks;
}

static void add_children(Tree *tree, pid_t parent, int max_tasks) {
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *threads = opendir(path);
    for (struct dirent *entry; threads && (entry = readdir(threads));) {
        Text list = {0};
        snprintf(path, sizeof path, "/proc/%d/task/%s/children", parent, entry->d_name);
        if (entry->d_name[0] != '.' && file_read(path, SIZE_MAX, &list)) {
            char *cursor = list.data;
            for (long child; !is_past(tree, max_tasks) && (child = strtol(cursor, &cursor, 10));)
                if (!(*map_slot(&tree->known, (uint64_t)child))++) // an orphan may be met twice
                    add_member(tree, (pid_t)child);
        }
        text_free(&list);
    }
    if (threads)
        closedir(threads);
}

// Its cost does not grow with the machine's other processes.
static void scan_downwards(Tree *tree, int max_tasks) {
    add_member(tree, tree->root);
    add_children(tree, tree->root, max_tasks);
    for (size_t i = 0; i < tree->members.count && !is_past(tree, max_tasks); i++)
        add_children(tree, tree->members.items[i], max_tasks);
    map_free(&tree->known);
}

static void scan_all_processes(Tree *tree, int max_tasks) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    Map seen = {0};
    for (struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        Kinship kinship = pid > 0 ? find_kinship(tree, &seen, pid) : UNSURE;
        if (kinship != UNSURE)
            *map_slot(&seen, pid) = kinship;
        if (kinship == MEMBER)
            add_member(tree, pid);
        if (is_past(tree, max_tasks))
            break;
    }
    closedir(processes);
    map_free(&tree->known);
    tree->known = seen;
}

// Some kernels list no children, and in older gVisor orphans leave the tree.
static bool lists_descendants(void) {
    int is_subreaper;
    return prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 &&
           access("/proc/thread-self/children", R_OK) == 0;
}

void tree_scan(Tree *tree, int max_tasks) {
    tree->members.count = 0;
    tree->cpu_seconds = 0;
    tree->memory_bytes = 0;
    tree->tasks = 0;
    tree->activity = PROCESS_WAITING;
    if (lists_descendants())
        scan_downwards(tree, max_tasks);
    else
        scan_all_processes(tree, max_tasks);
}

void tree_free(Tree *tree) {
    map_free(&tree->known);
    LIST_FREE(&tree->members);
}
