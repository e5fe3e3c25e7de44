// What init, new-lab and handout have in common.
#pragma once

#include "cli/command.h"
#include "tools/publish/publish.h"

// Finds cudalab's own files. Publishing needs no compiler, so a missing one is no error.
Toolchain publishing_toolchain(void);
// The command's one operand; any other number of them is wrong usage.
const char *publishing_operand(const Arguments *arguments);
// Prints and frees the message, and returns the exit status.
int publishing_conclude(Publication outcome, Text *message);
