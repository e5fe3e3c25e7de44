// Walks a folder or an archive, and the archives inside it. Nothing is ever unpacked under a name
// that an archive chose.
#pragma once

#include "base/text.h"

typedef enum {
    ENTRY_FOLDER, // or an archive, whose entries follow
    ENTRY_SOURCE, // may be a program: it comes with its bytes
    ENTRY_OTHER,
    ENTRY_REFUSED,
} EntryKind;

typedef struct {
    EntryKind kind;
    const char *path; // in UTF-8, with archives as folders: "ann.zip/labs/hello.cu"
    const Text *bytes;
    const char *why_refused; // "is a link"
} Entry;

typedef struct {
    const char *path;
    const char *left_out;  // a folder that is not walked: the results may lie inside the download
    const char *temporary; // a file that may be overwritten
    void (*visit)(void *context, const Entry *entry);
    void *context;
} Download;

// False if the download as a whole cannot be read, since that could hide students.
bool download_walk(const Download *download, Text *error);
bool download_is_archive(const char *name);
