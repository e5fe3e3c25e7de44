// Makes nvcc faster by giving it less to read.
//
// nvcc puts cuda_runtime.h before every file: 25,000 lines that each of its three compilers parses,
// and of which a program uses a few hundred. A declaration can matter only if the program names it,
// or names another that does, so the rest can go. Nothing of the program's own is touched.
#pragma once

#include "base/text.h"

// Appends the preprocessed file without the declarations of that prelude that it cannot reach. What
// stays keeps its file, line and column. A file without the prelude stays whole.
// Returns false, appending nothing, for a program that only a full build can judge.
bool prune_prelude(const char *preprocessed, size_t length, Text *pruned);
