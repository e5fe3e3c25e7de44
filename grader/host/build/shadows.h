// A build goes stale when a file appears, too: one that the compiler would now find first.
#pragma once

#include "host/build/options.h"
#include "host/build/paths.h"

// Adds the places where such a file could be, for a build of `inputs` that read `included`. Where
// a place's folder is missing too, that stands for it. `command` is NULL for a submission, whose
// own folders hold only what the cache's key covers.
void shadows_list(const Toolchain *toolchain, const NvccCommand *command, const Words *inputs,
                  const Words *included, Words *places);
