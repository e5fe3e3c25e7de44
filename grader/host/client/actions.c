// What the grader asks the program to do in its own address space.
#include "host/client/channel.h"

#include <alloca.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)

static _Thread_local volatile bool is_copying;
static _Thread_local bool is_in_host_function;
static atomic_bool has_shared_own_pages;

bool actions_are_copying(void) {
    return is_copying;
}

bool cudalab_is_in_host_function(void) {
    return is_in_host_function;
}

bool cudalab_may_be_guarded(uintptr_t address) {
    return has_shared_own_pages ||
           (address >= SHARED_ADDRESS_START && address < SHARED_ADDRESS_END);
}

static void copy(void *to, const void *from, size_t size) {
    is_copying = true;
    atomic_signal_fence(memory_order_seq_cst);
    memmove(to, from, size);
    atomic_signal_fence(memory_order_seq_cst);
    is_copying = false;
}

static bool map_shared(const Channel *channel, void *address, const Action *action) {
    int flags = MAP_SHARED | (action->value ? MAP_POPULATE : 0);
    void *mapped =
        mmap(address, action->size, READ_WRITE, flags, channel->memory, (off_t)action->offset);
    if (mapped != address && mapped != MAP_FAILED)
        munmap(mapped, action->size);
    return mapped == address;
}

// In pieces, so that a large buffer is never held twice.
__attribute__((noinline)) static bool move_pages(uint8_t *pages, uint8_t *fresh, size_t size) {
    const size_t piece = 16 << 20;
    for (size_t done = 0; done < size; done += piece) {
        size_t now = size - done < piece ? size - done : piece;
        memcpy(fresh + done, pages + done, now);
        if (mremap(fresh + done, now, now, MREMAP_MAYMOVE | MREMAP_FIXED, pages + done) ==
            MAP_FAILED)
            return false;
    }
    return true;
}

// Puts the `fresh` mapping in the place of `pages`, with their contents.
static bool replace_pages(void *pages, void *fresh, size_t size) {
    if (fresh == MAP_FAILED)
        return false;
    // The pages may hold an array on this stack; the frames that do the work must lie below them.
    volatile char *distance = alloca((size_t)getpagesize());
    distance[0] = 0;
    bool is_mapped = msync(pages, size, MS_ASYNC) == 0;
    if (is_mapped && move_pages(pages, fresh, size))
        return true;
    munmap(fresh, size);
    return false;
}

static void call_host_function(const Action *action) {
    void *data = (void *)action->offset;
    is_in_host_function = true;
    if (action->value)
        ((void (*)(void *, int, void *))action->address)((void *)action->size,
                                                         (int)action->value - 1, data);
    else
        ((void (*)(void *))action->address)(data);
    is_in_host_function = false;
}

static bool run_action(const Channel *channel, const Action *action) {
    void *address = (void *)action->address;
    size_t size = action->size;
    switch ((ActionKind)action->kind) {
    case ACTION_READ:
        copy(channel->window + action->offset, address, size);
        break;
    case ACTION_WRITE:
        copy(address, channel->window + action->offset, size);
        break;
    case ACTION_MOVE:
        copy(address, (void *)action->offset, size);
        break;
    case ACTION_MAP:
        return map_shared(channel, address, action);
    case ACTION_UNMAP:
        return munmap(address, size) == 0;
    case ACTION_SHARE:
        has_shared_own_pages = true;
        return replace_pages(
            address,
            mmap(NULL, size, READ_WRITE, MAP_SHARED, channel->memory, (off_t)action->offset), size);
    case ACTION_UNSHARE:
        return replace_pages(
            address, mmap(NULL, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
    case ACTION_PROTECT:
        mprotect(address, size, (int)action->value);
        break;
    case ACTION_PRINT: {
        FILE *stream = action->value == STDERR_FILENO ? stderr : stdout;
        flockfile(stream); // the runtime wraps fwrite itself
        fwrite_unlocked(channel->window + action->offset, 1, size, stream);
        funlockfile(stream);
        break;
    }
    case ACTION_UNBUFFER:
        flush_output();
        setvbuf(stdout, NULL, _IONBF, 0);
        break;
    case ACTION_CALL:
        call_host_function(action);
        break;
    case ACTION_QUIT:
        flush_output();
        _exit(1);
    }
    return true;
}

bool actions_run(const Channel *channel, const Action *actions, size_t count) {
    bool succeeded = true;
    for (size_t i = 0; i < count; i++)
        succeeded &= run_action(channel, &actions[i]);
    return succeeded;
}
