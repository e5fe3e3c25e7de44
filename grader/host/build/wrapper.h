// The nvcc on PATH is often a link or a script, far from its toolkit's headers and libraries.
#pragma once

// The path, without links, of the compiler that running `nvcc` leads to; `nvcc` itself if that
// cannot be told. Only a wrapper is started, to ask it. The caller frees the result.
// scripts/find-compiler does the same before cudalab is built.
char *nvcc_unwrap(const char *nvcc, const char *host_compiler);
