// Reads the device code that a program built for the simulator gives __cudaRegisterFatBinary.
// The bytes are untrusted.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The PTX, inside `fatbin` and not NUL-terminated. NULL if there is none in plain text.
const char *fatbin_ptx(const void *fatbin, size_t size, size_t *length);

// The registers a thread that ptxas gave the kernel, or 0 if the fat binary does not say.
int fatbin_kernel_registers(const void *fatbin, size_t size, const char *mangled_name);
