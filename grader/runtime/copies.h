// Copies and fills: whether they are valid (copies.c), and moving the bytes (transfer.c).
#pragma once

#include "runtime/arguments.h"
#include "runtime/memory.h"

typedef struct {
    uint64_t width, height, depth; // the width in bytes
} Extent;

// One side of a copy. With neither a buffer nor an argument, only the program can reach it.
typedef struct {
    SimBuffer *buffer;
    Argument *argument;
    uint64_t address;      // of its first byte
    uint64_t pitch, slice; // in bytes
    uint64_t span;         // from its first byte to past its last
} Region;

static inline bool region_is_device_only(const Region *region) {
    return region->buffer && !buffer_is_host_visible(region->buffer);
}

// Both regions are within their bounds.
void transfer_copy(const Request *request, const Region *to, const Region *from, Extent extent);
void transfer_fill(const Region *to, Extent extent, uint32_t value, uint32_t value_bytes);
// The bytes of its buffer that the region covers.
SimTouch transfer_touch(const Region *region, Extent extent);

cudaError_t serve_copy(Request *request);
cudaError_t serve_set(Request *request);
