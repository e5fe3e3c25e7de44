// Finding a student by what an instructor types: the name in grades.csv, an id, or the name alone.
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "base/text.h"

#include <jansson.h>

typedef struct {
    const char *key, *student, *id;
    const char *squeezed_student, *squeezed_name, *sorted_name;
} RosterEntry;

// A zeroed Roster is empty.
typedef struct {
    LIST(RosterEntry) entries;
    Arena strings;
} Roster;

// `identity` has the student, name and id. `key` names their files in the store.
void roster_add(Roster *roster, const char *key, const json_t *identity);
// The key; or NULL, and `error` says that there is none or more than one.
const char *roster_find(const Roster *roster, const char *typed, Text *error);
void roster_free(Roster *roster);
