// Handing out pages of the memory file. It is sparse, so offsets are never reused.
#include "host/runtime/state.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// Above this offset the file mirrors the program's address space.
#define MIRROR_OFFSET (1ull << 48)

uint64_t page_below(uint64_t address) {
    return address & ~((uint64_t)getpagesize() - 1);
}

uint64_t page_above(uint64_t address) {
    return page_below(address + (uint64_t)getpagesize() - 1);
}

static bool grow_file(int fd, uint64_t size) {
    struct stat status;
    struct rlimit limit;
    if (fstat(fd, &status) == 0 && (uint64_t)status.st_size >= size)
        return true;
    // Going past the limit would end the grader with SIGXFSZ.
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur &&
           ftruncate(fd, (off_t)size) == 0;
}

static SharedPages map_pages(Link *link, uint64_t offset, uint64_t size) {
    if (!grow_file(link->memory, offset + size))
        return (SharedPages){0};
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, link->memory, (off_t)offset);
    if (bytes == MAP_FAILED)
        return (SharedPages){0};
    link->shared_bytes += size;
    return (SharedPages){bytes, offset, size};
}

SharedPages link_share(Session *session, uint64_t size) {
    Link *link = &session->link;
    if (size > MIRROR_OFFSET - link->next_offset)
        return (SharedPages){0};
    SharedPages pages = map_pages(link, link->next_offset, page_above(size));
    link->next_offset += pages.size;
    return pages;
}

SharedPages link_share_mirror(Session *session, uint64_t address, uint64_t size) {
    if (address >= MIRROR_OFFSET || size > MIRROR_OFFSET - address)
        return (SharedPages){0};
    uint64_t start = page_below(address);
    return map_pages(&session->link, MIRROR_OFFSET + start, page_above(address + size) - start);
}

void link_unshare(Session *session, SharedPages *pages, uint64_t from, uint64_t to) {
    if (!pages->bytes)
        return;
    munmap(pages->bytes, pages->size);
    if (from < to)
        fallocate(session->link.memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)(pages->offset + from), (off_t)(to - from));
    session->link.shared_bytes -= pages->size;
    *pages = (SharedPages){0};
}
