// Lets clangd read the labs. The workspace's .clangd points to what this writes.
#pragma once

#include "host/build/paths.h"

// Writes the flags for this machine's toolkit, and the headers that they name, in
// WORKSPACE/.cudalab/clangd. Returns false with errno.
bool editor_prepare(const Toolchain *toolchain, const char *workspace);
