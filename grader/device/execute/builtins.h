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

// ---- printf.c ----

enum { PRINTF_MAX_ARGUMENTS = 32 };

typedef struct {
    char flags[8];
    int width, precision; // a negative precision is none
    int shorts;
    bool takes_width; // from an argument
    char type;
    uint32_t bytes; // of its argument; 0 for "%%", and for a type that CUDA does not have
} Conversion;

// `at` starts after the "%", and ends after the conversion.
Conversion printf_parse_conversion(const char **at);
// In checks/format.c. Reports a format that does not fit the arguments, and returns whether it
// does.
bool format_check(const Caller *caller, const char *format, uint64_t arguments);
// Appends the formatted text, and returns how many arguments it took.
int printf_format(const Caller *caller, uint64_t format, uint64_t arguments, Text *output);
