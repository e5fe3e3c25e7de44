// Remembers the sizes of blocks from malloc and new, so that a copy past the end of one is found.
// Each address has one place in a table; a block that loses its place is only no longer checked.
#include "host/client/cudart/api.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

// An entry is the address from bit 16 up, then the size. Its place gives the address's other bits.
enum { PLACES = 4096, TAG_SHIFT = 16, SIZE_BITS = 33 };

static _Atomic uint64_t blocks[PLACES];

static _Atomic uint64_t *place_of(const void *block) {
    uint64_t address = WORD(block);
    return &blocks[(address >> 4 ^ address >> 16 ^ address >> 28) % PLACES];
}

uint64_t heap_block_size(const void *block) {
    uint64_t entry = atomic_load_explicit(place_of(block), memory_order_relaxed);
    bool is_known = WORD(block) % 16 == 0 && entry >> SIZE_BITS == WORD(block) >> TAG_SHIFT;
    return is_known ? entry & ((1ull << SIZE_BITS) - 1) : 0;
}

static void *remember(void *block, size_t size) {
    uint64_t tag = WORD(block) >> TAG_SHIFT;
    if (block && WORD(block) % 16 == 0 && !(tag >> (64 - SIZE_BITS)) && !(size >> SIZE_BITS))
        atomic_store_explicit(place_of(block), tag << SIZE_BITS | size, memory_order_relaxed);
    return block;
}

static void forget(const void *block) {
    if (heap_block_size(block))
        atomic_store_explicit(place_of(block), 0, memory_order_relaxed);
}

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
} next;

// The first call comes before there are threads. dlsym may allocate, and copes with getting
// nothing.
static bool find_allocator(void) {
    static volatile bool is_looking;
    if (next.free || is_looking)
        return next.free;
    is_looking = true;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.free = dlsym(RTLD_NEXT, "free");
    return true;
}

CUDALAB_EXPORT void *malloc(size_t size) {
    return find_allocator() ? remember(cudalab_mark_unset(next.malloc(size), size), size) : NULL;
}

CUDALAB_EXPORT void *calloc(size_t count, size_t size) {
    return find_allocator() ? remember(next.calloc(count, size), count * size) : NULL;
}

CUDALAB_EXPORT void *realloc(void *block, size_t size) {
    forget(block);
    return find_allocator() ? remember(next.realloc(block, size), size) : NULL;
}

CUDALAB_EXPORT void free(void *block) {
    forget(block);
    if (find_allocator())
        next.free(block);
}
