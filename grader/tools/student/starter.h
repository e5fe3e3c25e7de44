// A lab's starter, after the student has edited the file that it was.
#pragma once

#include "host/build/paths.h"
#include "lab/lab.h"

// Looks in a handout's labs/LAB/.starter, and then for a text that lab.json knows as a starter: the
// file itself, git's history, the installed labs and the copy that the build made.
bool starter_find(const Toolchain *toolchain, const Lab *lab, Text *starter);
// Whether the course has released a starter that differs from the student's file.
bool starter_is_newer(const Lab *lab);

// Gives `path` this text, having first renamed what was there to PATH.old1, or .old2 and so on.
// `kept` gets that name, which the caller frees, or NULL if nothing different was there. On failure
// the old file is in its place, and errno has the cause.
bool replace_keeping_old(const char *path, const Text *text, char **kept);
