// Remembers the blocks from malloc and new, so that a copy past the end of one is found, and a
// graph that outlives one. Each address has one place in a table; a block that gets none is not
// checked.
#include "host/client/cudart/api.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

// An entry is the address from bit 16 up, then whether it is watched, then the size. Its place
// gives the address's other bits.
enum { PLACES = 4096, TAG_SHIFT = 16, ENTRY_TAG_SHIFT = 33, ALIGNMENT = 16 };
#define WATCHED (1ull << 32)

static _Atomic uint64_t blocks[PLACES];

static _Atomic uint64_t *place_of(uint64_t address) {
    return &blocks[(address / ALIGNMENT ^ address >> 16 ^ address >> 28) % PLACES];
}

static uint64_t address_of(uint64_t entry, size_t place) {
    uint64_t tag = entry >> ENTRY_TAG_SHIFT;
    return tag << TAG_SHIFT | (place ^ tag ^ tag >> 12) % PLACES * ALIGNMENT;
}

// 0 unless a known block starts there.
static uint64_t entry_for(uint64_t address) {
    uint64_t entry = atomic_load_explicit(place_of(address), memory_order_relaxed);
    return address % ALIGNMENT == 0 && entry >> ENTRY_TAG_SHIFT == address >> TAG_SHIFT ? entry : 0;
}

// A pointer just past a block belongs to it, unless another starts there.
void heap_find_block(CopySide *side) {
    uint64_t address = side->address;
    if (side->kind != SIDE_POINTER ||
        (address >= SHARED_ADDRESS_START && address < SHARED_ADDRESS_END))
        return;
    side->heap_bytes = (uint32_t)entry_for(address);
    for (size_t place = 0; !side->heap_bytes && place < PLACES; place++) {
        uint64_t entry = atomic_load_explicit(&blocks[place], memory_order_relaxed);
        uint64_t offset = entry ? address - address_of(entry, place) : UINT64_MAX;
        if (offset <= (uint32_t)entry)
            side->heap_bytes = (uint32_t)entry, side->heap_offset = (uint32_t)offset;
    }
}

void heap_watch_block(const CopySide *side) {
    uint64_t start = side->address - side->heap_offset, entry = entry_for(start);
    if (side->heap_bytes && entry)
        atomic_compare_exchange_strong(place_of(start), &entry, entry | WATCHED);
}

// Of two blocks with one place, a watched or else a larger one is likelier to be copied.
static void *remember(void *block, size_t size) {
    uint64_t address = WORD(block), tag = address >> TAG_SHIFT;
    if (!block || address % ALIGNMENT || tag >> (64 - ENTRY_TAG_SHIFT) || size >= WATCHED)
        return block;
    uint64_t rival = atomic_load_explicit(place_of(address), memory_order_relaxed);
    if (entry_for(address) || rival % (2 * WATCHED) <= size)
        atomic_store_explicit(place_of(address), tag << ENTRY_TAG_SHIFT | size,
                              memory_order_relaxed);
    return block;
}

// Returns its entry.
static uint64_t forget(const void *block) {
    uint64_t entry = entry_for(WORD(block));
    if (entry)
        atomic_store_explicit(place_of(WORD(block)), 0, memory_order_relaxed);
    return entry;
}

static void tell_if_watched(uint64_t address, uint64_t entry) {
    if (entry & WATCHED && cudalab_is_connected())
        cudalab_exchange(&(Message){OP_HOST_FREE, .arguments = {address}});
}

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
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
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.free = dlsym(RTLD_NEXT, "free");
    return true;
}

CUDALAB_EXPORT void *malloc(size_t size) {
    return find_allocator() ? remember(cudalab_mark_unset(next.malloc(size), size), size) : NULL;
}

CUDALAB_EXPORT void *calloc(size_t count, size_t size) {
    return find_allocator() ? remember(next.calloc(count, size), count * size) : NULL;
}

CUDALAB_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    if (!find_allocator())
        return NULL;
    return remember(cudalab_mark_unset(next.aligned_alloc(alignment, size), size), size);
}

CUDALAB_EXPORT int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = find_allocator() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!error)
        remember(cudalab_mark_unset(*block, size), size);
    return error;
}

CUDALAB_EXPORT void *realloc(void *block, size_t size) {
    uint64_t address = WORD(block), entry = forget(block);
    void *resized = find_allocator() ? remember(next.realloc(block, size), size) : NULL;
    if (resized && WORD(resized) != address)
        tell_if_watched(address, entry);
    return resized;
}

CUDALAB_EXPORT void free(void *block) {
    tell_if_watched(WORD(block), forget(block));
    if (find_allocator())
        next.free(block);
}
