// Loads a lab's check.c into the grader.
#pragma once

#include "grade/check.h"
#include "grade/lab.h"
#include "toolchain/paths.h"

typedef void (*CheckFunction)(Checker *checker);

// Uses the module that was built with cudalab if check.c has not changed since, and otherwise
// compiles one into the cache. It stays loaded. Returns NULL and explains in `error` on failure.
CheckFunction check_module_load(const Toolchain *toolchain, const Lab *lab, Text *error);
