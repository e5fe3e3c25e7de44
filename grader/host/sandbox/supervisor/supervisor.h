// The supervisor runs one program for the grader and reports how it ended:
//
//     grader - supervisor - program
//     grader - supervisor - bwrap - supervisor --init - program       (with namespaces)
//
// It is short-lived and single-threaded, so it frees little.
#pragma once

#include "host/sandbox/request.h"

#include <sys/types.h>

// What the supervisor hears from below, on the channel.
typedef struct {
    enum { NEWS_STARTING, NEWS_FAILED, NEWS_ENDED } kind;
    SandboxLayers layers; // NEWS_STARTING
    int wait_status;      // NEWS_ENDED
    char failure[sizeof(ProcessResult){0}.failure];
} News;

// Sends NEWS_FAILED or, from the supervisor proper, a PROCESS_FAILED result, and exits.
_Noreturn void supervisor_fail(const char *format, ...) PRINTF_LIKE(1);
// From now on failures go to `channel`, as news.
void supervisor_fail_to(int channel);

// prepare.c: makes paths absolute, the environment complete and `readable` the whole list.
void request_prepare(SandboxRequest *request);
// The value of a variable in the program's environment, or NULL.
const char *request_variable(const SandboxRequest *request, const char *name);
// The absolute path of a program, or NULL.
char *find_program(const char *name, const char *search_path);

// paths.c
void paths_add_system(SandboxRequest *request);
Words paths_of_devices(const SandboxRequest *request);

// launch.c: forks the program and closes our copies of its descriptors. `layers` already apply.
pid_t launch(const SandboxRequest *request, int channel, SandboxLayers layers, uid_t uid);
void close_descriptors(const SandboxRequest *request);

// namespaces.c: starts bwrap, whose first process reads a request from `channel`. 0 without bwrap.
pid_t namespaces_start(const SandboxRequest *request, int channel, bool user_namespace);
_Noreturn void namespaces_init(int channel);

// landlock.c. The version is 0 where Landlock is missing or turned off.
enum { LANDLOCK_SCOPES_SIGNALS = 6 };
int landlock_version(const SandboxRequest *request);
// A descriptor for the rules, or -1. The caller must outlive the program.
int landlock_prepare(const SandboxRequest *request, bool in_namespaces);
// In the program, and after the fork in its parent.
bool landlock_apply(const SandboxRequest *request, int rules);
void landlock_keep_rules(const SandboxRequest *request, pid_t program);

// seccomp.c: also closes the gaps that `layers` leave.
bool seccomp_apply(const SandboxRequest *request, SandboxLayers layers);

// identity.c. Gives a user to run as, who now owns the scratch folder, or 0 if none would work.
uid_t identity_borrow(const SandboxRequest *request);
void identity_return(const SandboxRequest *request);
bool identity_assume(uid_t uid);
void identity_drop_capabilities(bool keep_file_access);

// watch.c
typedef struct {
    pid_t child; // the program, or bwrap
    int channel; // to the child
    int control; // to the grader
    bool in_namespaces;
    double started;
    uint64_t scratch_bytes; // at the start
} Running;

// Waits for the end, enforcing the limits, and leaves no process behind.
ProcessResult watch(const SandboxRequest *request, const Running *running);
// The space that a folder's contents take up; 0 for "".
uint64_t folder_bytes(const char *path);
// A descriptor that is readable when a child has ended or someone wants us to.
int open_signals(void);
