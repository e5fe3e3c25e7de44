// A lab without rules, which doubles an array in one call.
#pragma once

#include "support/support.h"

#define LAB "labs/1-twice"

void write_lab(int elements);
// A correct file with `definitions`, whose entry point does `statements` first. They may use the
// device buffer `x`, of 1 MiB, and the kernel `nothing`. Returns its path.
const char *write_submission(const char *definitions, const char *statements);
