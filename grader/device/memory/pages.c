#include "device/memory/pages.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_MAPPING = 256 << 10, HUGE_PAGE = 2 << 20 };

static size_t mapped_size(size_t size) {
    size_t unit = size < HUGE_PAGE ? SMALLEST_MAPPING : HUGE_PAGE;
    return (size + unit - 1) / unit * unit;
}

void *pages_try_alloc(size_t size) {
    if (size < SMALLEST_MAPPING)
        return calloc(1, size ? size : 1);
    size_t length = mapped_size(size), slack = size < HUGE_PAGE ? 0 : HUGE_PAGE;
    uint8_t *pages = mmap(NULL, length + slack, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED || !slack)
        return pages == MAP_FAILED ? NULL : pages;
    // Faulting small pages in would take longer than a simple kernel does. Huge ones need
    // alignment, which Linux before 6.7 does not give by itself.
    size_t head = -(uintptr_t)pages % HUGE_PAGE;
    if (head)
        munmap(pages, head);
    munmap(pages + head + length, slack - head);
    madvise(pages + head, length, MADV_HUGEPAGE);
    return pages + head;
}

void *pages_alloc(size_t size) {
    void *pages = pages_try_alloc(size);
    if (!pages)
        die("out of memory");
    return pages;
}

void *pages_alloc_sparse(size_t size) {
    void *pages = pages_alloc(size);
    if (size >= HUGE_PAGE)
        madvise(pages, mapped_size(size), MADV_NOHUGEPAGE);
    return pages;
}

void *pages_alloc_ready(size_t size) {
    if (size < SMALLEST_MAPPING || size >= HUGE_PAGE)
        return pages_alloc(size);
    void *pages = mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
        die("out of memory");
    return pages;
}

void pages_touch(void *pages, size_t size, size_t nth) {
    uint8_t zero = 0;
    if (size >= HUGE_PAGE && nth * HUGE_PAGE < size)
        __atomic_compare_exchange_n((uint8_t *)pages + nth * HUGE_PAGE, &zero, 0, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void pages_free(void *pages, size_t size) {
    if (size < SMALLEST_MAPPING)
        free(pages);
    else if (pages)
        munmap(pages, mapped_size(size));
}

void *pages_alloc_lines(size_t size) {
    enum { LINE_PAIR = 128 };
    size = (size / LINE_PAIR + 1) * LINE_PAIR;
    void *lines = aligned_alloc(LINE_PAIR, size);
    if (!lines)
        die("out of memory");
    return memset(lines, 0, size);
}
