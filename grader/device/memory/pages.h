// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <stddef.h>

// NULL if the host has no room.
void *pages_try_alloc(size_t size);
void *pages_alloc(size_t size) __attribute__((returns_nonnull));
// Takes the faults of a small mapping at once, which is quicker than one by one.
void *pages_alloc_ready(size_t size);
// For memory of which little may ever be touched.
void *pages_alloc_sparse(size_t size);
// Takes the fault of the nth huge page, if there is one. Other threads may be writing to it.
void pages_touch(void *pages, size_t size, size_t nth);
void pages_free(void *pages, size_t size);
// Zeroed, on cache lines that no other host thread uses. For free().
void *pages_alloc_lines(size_t size);
