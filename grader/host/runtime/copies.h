// Copies and fills: serving them (copies.c), whether they are valid (copy_checks.c), and moving the
// bytes (transfer.c).
#pragma once

#include "host/runtime/arguments.h"
#include "host/runtime/memory.h"

#define MAX_SPAN (1ull << 47)

// Saturates at MAX_SPAN, which no memory has.
static inline uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
    unsigned __int128 sum = (unsigned __int128)a * b + c;
    return sum < MAX_SPAN ? (uint64_t)sum : MAX_SPAN;
}

typedef struct {
    uint64_t width, height, depth; // the width in bytes
} Extent;

// One side of a copy. With neither a buffer nor an argument, only the program can reach it.
typedef struct {
    SimBuffer *buffer;
    HostArray *argument;
    uint64_t address;      // of its first byte
    uint64_t pitch, slice; // in bytes
    uint64_t span;         // from its first byte to past its last
} CopyEnd;

static inline bool region_is_device_only(const CopyEnd *region) {
    return region->buffer && !buffer_is_host_visible(region->buffer);
}

static inline bool region_is_on_device(const CopyEnd *region) {
    return region->buffer && region->buffer->kind != SIM_MEMORY_PINNED;
}

// Its index among the entry point's arguments, or -1.
int argument_index(const Session *session, const CopyEnd *region);

// One side of a call, while it is being judged.
typedef struct {
    const Request *request;
    const char *role; // "destination" or "source"
    CopySide asked;
    Extent extent;
    uint32_t flags;
    CopyEnd region;
} Side;

// These fill in each side's `region`, or report what is wrong and return a GPU's error for it.
cudaError_t copy_check(Side *to, Side *from, int direction);
cudaError_t copy_check_set(Side *to);

// In host_memory.c. `spot` is where the side lay when a graph recorded the copy.
void host_memory_check(const Side *side, const StackSpot *spot);

// Both regions are within their bounds.
void transfer_copy(const Request *request, const CopyEnd *to, const CopyEnd *from, Extent extent);
void transfer_fill(const Request *request, const CopyEnd *to, Extent extent, uint32_t value,
                   uint32_t value_bytes);
// The bytes of its buffer that the region covers.
SimTouch transfer_touch(const CopyEnd *region, Extent extent);

cudaError_t serve_copy(Request *request);
cudaError_t serve_set(Request *request);
