// A system call on a page that the grader has closed fails with EFAULT instead of faulting. So
// reading and writing files first asks the grader, which judges the access and opens the pages.
#undef _FORTIFY_SOURCE
#include "host/client/channel.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool open_pages(uintptr_t address, size_t size, AccessKind access) {
    if (!cudalab_may_be_guarded(address) || !cudalab_is_connected())
        return false;
    Message message = {OP_HOST_IO, .arguments = {address, size, access}};
    cudalab_exchange(&message);
    return message.results[0];
}

static void close_pages(bool were_opened) {
    if (were_opened)
        cudalab_exchange(&(Message){OP_HOST_IO_END, .without_backtrace = true});
}

static ssize_t transfer(long call, int fd, uintptr_t bytes, size_t size, off_t offset) {
    bool is_input = call == SYS_read || call == SYS_pread64;
    bool were_opened = open_pages(bytes, size, is_input ? ACCESS_WRITE : ACCESS_READ);
    ssize_t done = syscall(call, fd, bytes, size, offset);
    close_pages(were_opened);
    return done;
}

CUDALAB_EXPORT ssize_t read(int fd, void *bytes, size_t size) {
    return transfer(SYS_read, fd, (uintptr_t)bytes, size, 0);
}

CUDALAB_EXPORT ssize_t write(int fd, const void *bytes, size_t size) {
    return transfer(SYS_write, fd, (uintptr_t)bytes, size, 0);
}

CUDALAB_EXPORT ssize_t pread(int fd, void *bytes, size_t size, off_t offset) {
    return transfer(SYS_pread64, fd, (uintptr_t)bytes, size, offset);
}

CUDALAB_EXPORT ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    return transfer(SYS_pwrite64, fd, (uintptr_t)bytes, size, offset);
}

// C++ file streams write large blocks this way.
CUDALAB_EXPORT ssize_t writev(int fd, const struct iovec *parts, int count) {
    bool were_opened = false;
    for (int i = 0; i < count; i++)
        were_opened |= open_pages((uintptr_t)parts[i].iov_base, parts[i].iov_len, ACCESS_READ);
    ssize_t done = syscall(SYS_writev, fd, parts, count);
    close_pages(were_opened);
    return done;
}

CUDALAB_EXPORT size_t fread(void *items, size_t size, size_t count, FILE *file) {
    bool were_opened = open_pages((uintptr_t)items, size * count, ACCESS_WRITE);
    flockfile(file);
    size_t done = (fread_unlocked)(items, size, count, file);
    funlockfile(file);
    close_pages(were_opened);
    return done;
}

CUDALAB_EXPORT size_t fwrite(const void *items, size_t size, size_t count, FILE *file) {
    bool were_opened = open_pages((uintptr_t)items, size * count, ACCESS_READ);
    flockfile(file);
    size_t done = (fwrite_unlocked)(items, size, count, file);
    funlockfile(file);
    close_pages(were_opened);
    return done;
}
