// cudaHostRegister: the program's own pages become pages of the memory file, where kernels and
// copies reach them. Two registrations may share a page.
#include "host/runtime/graphs.h"
#include "host/runtime/host_unset.h"
#include "host/runtime/state.h"

#include <unistd.h>

static bool is_registered(const Session *session, uint64_t start, uint64_t end) {
    LIST_FOR_EACH (registered, &session->memory.registered) {
        const SimBuffer *buffer = (*registered)->buffer;
        if (buffer->address < end && start < buffer->address + buffer->size)
            return true;
    }
    return false;
}

// The action for those of the range's pages that no registration in the list has a part of.
static Action act_on_own_pages(const Session *session, ActionKind kind, uint64_t address,
                               const SharedPages *pages) {
    uint64_t page = (uint64_t)getpagesize(), first = page_below(address);
    uint64_t start = first, end = first + pages->size;
    if (is_registered(session, start, start + page))
        start += page;
    if (start < end && is_registered(session, end - page, end))
        end -= page;
    return (Action){kind, 0, start, end - start, pages->offset + (start - first)};
}

static uint8_t *share_pages(Session *session, uint64_t address, uint64_t size, SharedPages *pages) {
    *pages = link_share_mirror(session, address, size);
    if (!pages->bytes)
        return NULL;
    Action share = act_on_own_pages(session, ACTION_SHARE, address, pages);
    if (share.size)
        link_act(session, share);
    if (link_flush(session))
        return pages->bytes + (address - page_below(address));
    link_unshare(session, pages, 0, 0);
    return NULL;
}

cudaError_t serve_host_register(Request *request) {
    Session *session = request->session;
    uint64_t address = request->arguments[0], size = request->arguments[1], end = address + size;
    uint64_t limit = session->config.limits.device_memory_bytes;
    uint64_t known_flags = cudaHostRegisterPortable | cudaHostRegisterMapped |
                           cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
    cudaError_t error = capture_forbid(request, false);
    if (error)
        return error;
    if (request->arguments[2] & ~known_flags || !address || end <= address ||
        (address < SIM_ADDRESS_END && end > SIM_ADDRESS_START))
        return cudaErrorInvalidValue;
    if (is_registered(session, address, end))
        return cudaErrorHostMemoryAlreadyRegistered;
    if (limit && (size > limit || session->memory.pinned_bytes > limit - size))
        return cudaErrorMemoryAllocation;

    SharedPages pages = {0};
    const HostArray *argument = argument_at(session, address);
    if (argument && end > argument->address + argument->size)
        return cudaErrorInvalidValue;
    uint8_t *bytes = argument ? argument->bytes + (address - argument->address)
                              : share_pages(session, address, size, &pages);
    SimBuffer *buffer = bytes ? sim_alloc_at(session->device, address, size, bytes) : NULL;
    if (!buffer) {
        link_unshare(session, &pages, 0, 0);
        return cudaErrorInvalidValue;
    }
    Allocation *allocation = allocation_of(session, buffer);
    allocation->kind = ALLOCATION_REGISTERED;
    allocation->allocator = request->name;
    allocation->allocated_at = request->site;
    allocation->pages = pages;
    allocation->argument = argument ? (int)(argument - session->arguments.items) : -1;
    session->memory.pinned_bytes += size;
    LIST_PUSH(&session->memory.registered, allocation);
    if (!argument)
        host_unset_watch(session, allocation);
    return cudaSuccess;
}

void registration_end(Session *session, Allocation *allocation) {
    allocations_remove(&session->memory.registered, allocation);
    SharedPages *pages = &allocation->pages;
    if (!pages->bytes)
        return;
    Action unshare = act_on_own_pages(session, ACTION_UNSHARE, allocation->buffer->address, pages);
    if (unshare.size)
        link_act(session, unshare);
    uint64_t from = unshare.offset - pages->offset;
    link_unshare(session, pages, from, link_flush(session) ? from + unshare.size : from);
}
