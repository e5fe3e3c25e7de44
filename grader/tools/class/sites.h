// The names that course sites give to the entries of their downloads.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define SITE_CANVAS "canvas"
#define SITE_MOODLE "moodle"
#define SITE_BLACKBOARD "blackboard"
#define SITE_FOLDER "folder"

// Strings that a site does not give are "".
typedef struct {
    const char *site;
    // Blackboard's is the assignment's title and the username, with "_" between and maybe inside.
    const char *name;
    const char *id;
    const char *file;      // what the student called it; "" for a folder, a receipt or a text entry
    const char *handed_in; // "2026-10-01 23:59:59"
    uint64_t serial;       // grows with each upload
    bool is_late;
} SiteName;

// False if no site names an entry so. The strings are in `arena`.
bool site_parse(Arena *arena, const char *entry, bool is_folder, SiteName *parsed);
