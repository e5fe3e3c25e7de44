// Finds a kernel in the ELF file that ptxas made. The bytes are untrusted.
#pragma once

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>

// From compute capability 7.0 on, each has 128 bits.
typedef struct {
    uint64_t low, high;
    uint32_t ptx_line; // 0 in the compiler's own slow paths of division and such
} RawInstruction;

typedef struct {
    int architecture; // 90 for compute capability 9.0
    int registers;
    uint32_t frame_bytes;              // of a thread's stack, with each function's once
    LIST(RawInstruction) instructions; // with those of the functions that it calls
} CubinKernel;

// False if it is not there. The caller frees the instructions.
bool cubin_read_kernel(void *cubin, size_t size, const char *mangled_name, CubinKernel *kernel);
