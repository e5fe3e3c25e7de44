// The file that a student hands in: a zip archive of LAB/FILE, as `cudalab class` reads it.
#pragma once

#include "judge/grade.h"

// Appends the archive. The files go in byte for byte. On failure says why in `error`.
bool pack_files(const Submissions *files, Text *zip, Text *error);
// Whether the file is an archive that pack_files wrote, and so may be replaced.
bool is_pack(const char *path);
