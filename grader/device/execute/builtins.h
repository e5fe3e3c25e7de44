// One thread's call of a function that CUDA provides to kernels.
#pragma once

#include "device/execute/machine.h"

typedef struct {
    Warp *warp;
    const Op *op;
    uint32_t lane;
} Caller;

// Reads up to 8 bytes at a generic address, with the usual checks. Unset ones count as printed.
uint64_t caller_read(const Caller *caller, uint64_t address, uint32_t bytes);
// Appends the string at a generic address, up to `most` bytes of it.
void caller_read_string(const Caller *caller, uint64_t address, size_t most, Text *text);

// In printf.c. Appends the formatted text, and returns how many arguments it took.
int printf_format(const Caller *caller, uint64_t format, uint64_t arguments, Text *output);
