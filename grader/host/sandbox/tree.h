// The descendants of a process, as /proc shows them. Internal.
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "host/sandbox/process.h"

#include <sys/types.h>

// Set `root`, which must be a subreaper and lead a session, and leave the rest zero.
typedef struct {
    pid_t root;
    Map known; // process id to whether it descends from the root, so that each is read only once
    LIST(pid_t) members;
    double cpu_seconds; // of those that have ended too
    uint64_t memory_bytes;
    int tasks;
    ProcessActivity activity;
} Tree;

// Brings the members and totals up to date. With a `max_tasks` it stops counting past that many:
// processes can multiply faster than they can be read.
void tree_scan(Tree *tree, int max_tasks);
// Whether a signal such as Ctrl-Z's has stopped the process, which need not be a member.
bool pid_is_stopped(pid_t pid);
void tree_free(Tree *tree);
