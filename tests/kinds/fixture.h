// Grades the two test programs. Each function gives the lab's part of the JSON report.
#pragma once

#include "support/support.h"

#define LENT_LAB CUDALAB_SOURCE_DIR "/tests/kinds/93-lent"
#define LENT_FILE CUDALAB_SOURCE_DIR "/tests/kinds/lent.cu"
#define PROGRAM_FILE CUDALAB_SOURCE_DIR "/tests/kinds/program.cu"

// With `function` NULL, all entry points are called.
json_t *grade_lent(const char *device, const char *function, int mode);
// Writes labs/double, whose data/1 and data/2 hold in.txt and out.txt.
// `cases` is JSON with ' for ".
void write_program_lab(const char *cases);
json_t *grade_program(const char *device, const char *cases);

// `id` is NULL for a pass without findings. Else the first finding has it, and holds `words`.
void expect_verdict(json_t *lab, const char *id, const char *words);
