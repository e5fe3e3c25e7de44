// The mechanisms that confine a program, and which of them work on this machine.
//
// CUDALAB_SANDBOX_OFF turns layers off: their names with commas between, or "all". With
// CUDALAB_SANDBOX_REQUIRED=1, a program that would not be protected is not started.
#pragma once

#include <stdbool.h>

enum {
    SANDBOX_NAMESPACES = 1 << 0, // its own view of files and processes
    SANDBOX_LANDLOCK = 1 << 1,   // the kernel refuses other files
    SANDBOX_SECCOMP = 1 << 2,    // no network, no signals to others, no exotic system calls
    SANDBOX_UID = 1 << 3,        // a user of its own: root's last resort for files
    SANDBOX_RLIMITS = 1 << 4,
    SANDBOX_ALL_LAYERS = (1 << 5) - 1,
};
typedef unsigned SandboxLayers;

// The layers that every confined program so far has had. Before the first, it starts one.
SandboxLayers sandbox_probe(void);
// Whether these layers keep a program from private files, the network and other processes.
bool sandbox_protects(SandboxLayers layers);
// Whether a confined program is in fact unable to open `path`, a file or folder that exists. Where
// a dropped uid is all that guards files, this depends on their permissions.
bool sandbox_hides(const char *path);

// "namespaces", "landlock", "seccomp", "uid" or "rlimits" for one layer, else NULL.
const char *sandbox_layer_name(SandboxLayers layer);
// The names with ", " between, or "none". The caller frees it.
char *sandbox_layers_text(SandboxLayers layers);
