// Makes nvcc faster by taking its steps ourselves.
//
// nvcc runs one tool after another, though a source file's host half (preprocessor, cudafe++) and
// its device half (preprocessor, cicc, ptxas, fatbinary) have only a made-up module id in common.
// With that id written beforehand, they run side by side.
#pragma once

#include "util/text.h"

// Turns what `nvcc --dryrun` printed into a script for /bin/sh with the same effect and messages.
// Module ids derive from `seed`, which must differ between files that may be linked together. gcc
// lists the files that it reads in `scratch`/*.includes.
// Returns false if the steps are not the familiar ones: then run nvcc itself.
bool steps_to_script(const char *dry_run, const char *seed, const char *scratch, Text *script);
