// Where the compiler, the toolkit and cudalab's own files are, in a checkout or installed.
#pragma once

#include "util/text.h"

// Paths are absolute, without a final slash. Read-only once found, so threads may share it.
typedef struct {
    char *self;      // the cudalab program
    char *client;    // the libraries that are linked into programs: lib/cudalab
    char *data;      // the checkout, or share/cudalab once installed
    char *common;    // data/common
    char *labs;      // data/labs
    char *solutions; // data/solutions, which need not exist
    char *cache;     // $CUDALAB_CACHE, else cache/ in the build folder, else ~/.cache/cudalab

    char *nvcc;          // $CUDALAB_NVCC, else the one that cudalab was built with, else a search
    char *host_compiler; // the C++ compiler that nvcc drives: $CUDALAB_HOST_CXX, else as for nvcc
    bool names_host_compiler; // it is not the g++ on PATH, so nvcc must be told
    char *toolkit;            // the folder above nvcc's bin/
    char *cuda_include;       // holds cuda_runtime.h
    char *cuda_lib;           // holds NVIDIA's runtime library; NULL if that is not installed

    // NULL-terminated. Prefixes, with a final slash, of the source files that are not the
    // student's: for SimConfig.library_folders and symbols_open.
    const char **library_folders;
} Toolchain;

// Starts no process. Returns false and says what is missing, and how to get it, in `error`; the
// fields above `nvcc` are set even then. Call toolchain_free either way.
bool toolchain_find(Toolchain *toolchain, Text *error);
void toolchain_free(Toolchain *toolchain);

bool toolchain_is_library_file(const Toolchain *toolchain, const char *file);

// `path` relative to the working folder if it lies below it, else unchanged. Points into `path`.
const char *path_shorten(const char *path);
