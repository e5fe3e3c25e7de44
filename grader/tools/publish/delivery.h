// Writes a bundle into a folder, again and again, without ever losing someone's edit.
//
// A record in the folder holds the digest of each file as we last wrote it. Only a file that still
// matches is ours to replace or remove.
#pragma once

#include "tools/publish/bundle.h"

#define HANDOUT_RECORD ".cudalab-handout.json"
#define WORKSPACE_RECORD ".cudalab-workspace.json"

// Set the first three fields, and leave the rest zero.
typedef struct {
    const char *folder;
    const char *record; // one of the names above
    Words frozen;       // exercises that stay as they are, edited or not; owned

    bool is_first; // the folder had no record
    Words added, changed, removed;
    Words kept;      // not ours, or edited, so that what the bundle has for them was not written
    Words held_back; // exercises that stayed, though the bundle has another starter for them
    Text error;
} Delivery;

// Refuses a folder without a record that holds more than a new git repository does.
bool deliver(Delivery *delivery, const Bundle *bundle);
// Counts what was written, and names what was kept.
void delivery_describe(const Delivery *delivery, Text *out);
void delivery_free(Delivery *delivery);

// Creates the file's folders, and writes it in one step. False with errno.
bool deliver_file(const char *folder, const BundleFile *file);
