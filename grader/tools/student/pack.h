// The file that a student hands in: a zip archive of LAB/FILE, as `cudalab class` reads it.
#pragma once

#include "tools/student/progress.h"

// Writes the archive of the labs that have been worked on, and prints how they stand. Returns
// whether there were any. A failure ends the program.
bool pack_work(const Progress *progress, const char *path);
// Whether the file is an archive that pack_work wrote, and so may be replaced.
bool is_pack(const char *path);
