// Catching host code that uses managed or pinned memory too early.
//
// Pages that pending work writes are closed, and those that it reads are read-only. A fault there
// is a missing-sync only if its very byte conflicts. Otherwise the free pages around it are opened,
// or, on a page that is partly in use, the one instruction is stepped over.
#include "host/runtime/state.h"

#include <inttypes.h>
#include <sys/mman.h>

#define OPEN (PROT_READ | PROT_WRITE)

// Each harmless fault costs tens of microseconds. Past these counts pages are left open, which can
// only hide a mistake.
#define MAX_FAULTS_PER_GUARD 2048
#define MAX_STEPS 10000
#define STEPS_ALWAYS_ALLOWED 8

// Pages of registered memory that hold other things too are never closed.
static Span guardable_pages(const Allocation *allocation) {
    uint64_t start = allocation->buffer->address, end = start + allocation->buffer->size;
    if (allocation->kind == ALLOCATION_REGISTERED && allocation->argument < 0)
        return (Span){page_above(start), page_below(end)};
    return (Span){page_below(start), page_above(end)};
}

static Span pages_of(const Allocation *allocation, const Hazard *hazard) {
    uint64_t address = allocation->buffer->address;
    return (Span){page_below(address + hazard->touch.start),
                  page_above(address + hazard->touch.end)};
}

static bool is_empty(Span span) {
    return span.start >= span.end;
}

static bool holds(Span span, uint64_t address) {
    return address >= span.start && address < span.end;
}

static Span hull(Span a, Span b) {
    if (is_empty(a) || is_empty(b))
        return is_empty(a) ? b : a;
    return (Span){smaller_of(a.start, b.start), larger_of(a.end, b.end)};
}

static bool are_same(Span a, Span b) {
    return a.start == b.start && a.end == b.end;
}

static void protect(Session *session, const Allocation *allocation, Span pages, int protection) {
    if (is_empty(pages))
        return;
    Span limit = guardable_pages(allocation);
    pages = (Span){larger_of(pages.start, limit.start), smaller_of(pages.end, limit.end)};
    if (!is_empty(pages))
        link_act(session, (Action){ACTION_PROTECT, (uint32_t)protection, pages.start,
                                   pages.end - pages.start, 0});
}

// ---- Keeping guards up to date ----

void guards_mark_stale(Session *session, Allocation *allocation) {
    if (allocation->hazards.is_stale || !buffer_is_host_visible(allocation->buffer))
        return;
    allocation->hazards.is_stale = true;
    LIST_PUSH(&session->memory.stale, allocation);
}

void guards_remove(Session *session, Allocation *allocation) {
    Hazards *hazards = &allocation->hazards;
    protect(session, allocation, hull(hazards->read_only, hazards->closed), OPEN);
    hazards->has_gaps = true;
}

static void update_guard(Session *session, Allocation *allocation) {
    Hazards *hazards = &allocation->hazards;
    Span read_only = {0}, closed = {0};
    LIST_FOR_EACH (hazard, &hazards->pending) {
        Span *span = use_only_reads(hazard->use) ? &read_only : &closed;
        *span = hull(*span, pages_of(allocation, hazard));
    }
    hazards->is_stale = false;
    if (!hazards->has_gaps && are_same(read_only, hazards->read_only) &&
        are_same(closed, hazards->closed))
        return;
    guards_remove(session, allocation);
    if (!are_same(hull(read_only, closed), closed))
        protect(session, allocation, read_only, PROT_READ);
    protect(session, allocation, closed, PROT_NONE);
    hazards->read_only = read_only;
    hazards->closed = closed;
    hazards->has_gaps = false;
    hazards->faults = 0;
}

void guards_update(Session *session) {
    Allocations *stale = &session->memory.stale;
    while (stale->count)
        update_guard(session, stale->items[--stale->count]);
}

void guards_restore(Session *session) {
    LIST_FOR_EACH (busy, &session->memory.busy)
        if ((*busy)->hazards.has_gaps)
            guards_mark_stale(session, *busy);
}

// ---- Judging accesses ----

static bool forbids(const Session *session, const Hazard *hazard, AccessKind access) {
    return (!use_only_reads(hazard->use) || access == ACCESS_WRITE) &&
           !host_has_seen(session, hazard->moment);
}

static void report_early_access(Session *session, const SimBuffer *buffer, const Hazard *hazard,
                                uint64_t offset, AccessKind access, CallSite site) {
    const char *verb = access == ACCESS_WRITE ? "writes" : access == ACCESS_READ ? "reads" : "uses";
    bool is_announced = clock_has_seen(&session->streams.announced, hazard->moment);
    const char *help =
        is_announced
            ? "That is right only if the host function that follows the work has told this "
              "thread so. Otherwise make the host wait for the work."
        : hazard->may_signal_host
            ? "That is right only for a flag by which the two signal to each other, and for data "
              "that such a flag and a system-wide fence announce. Otherwise make the host wait for "
              "the kernel."
            : "Launches and asynchronous copies return at once, before the GPU has done the work. "
              "Make the host wait for that work before it uses this memory.";
    report(session, site,
           (Finding){.id = FINDING_MISSING_SYNC,
                     .severity =
                         hazard->may_signal_host || is_announced ? SEVERITY_ADVICE : SEVERITY_ERROR,
                     .message = say(
                         session, "The host %s byte %" PRIu64 " of %s while %s may still be %s it.",
                         verb, offset, say_buffer(session, buffer), say_work(session, hazard),
                         use_only_reads(hazard->use) ? "reading" : "writing"),
                     .help = help,
                     .other_place = session_place(session, hazard->site),
                     .other_label = "started here, and not waited for",
                     .kernel = hazard->kernel,
                     .buffer = session_describe_buffer(session, buffer).name});
}

bool guards_check_access(Session *session, Allocation *allocation, Span bytes, AccessKind access,
                         CallSite site) {
    const SimBuffer *buffer = allocation->buffer;
    uint64_t start = bytes.start - buffer->address, end = bytes.end - buffer->address;
    for (size_t i = allocation->hazards.pending.count; i-- > 0;) {
        const Hazard *hazard = &allocation->hazards.pending.items[i];
        uint64_t offset =
            forbids(session, hazard, access) ? hazard_first_byte(hazard, start, end) : end;
        if (offset != end) {
            report_early_access(session, buffer, hazard, offset, access, site);
            return true;
        }
    }
    return false;
}

// The pages around the address where no such access could conflict; empty if its own page is none.
static Span free_pages_around(const Session *session, const Allocation *allocation,
                              uint64_t address, AccessKind access) {
    Span gap = guardable_pages(allocation);
    LIST_FOR_EACH (hazard, &allocation->hazards.pending) {
        Span used = pages_of(allocation, hazard);
        if (!forbids(session, hazard, access))
            continue;
        if (holds(used, address))
            return (Span){0};
        if (used.end <= address)
            gap.start = larger_of(gap.start, used.end);
        else
            gap.end = smaller_of(gap.end, used.start);
    }
    return gap;
}

static FaultVerdict let_through(Request *request, Allocation *allocation) {
    Session *session = request->session;
    Hazards *hazards = &allocation->hazards;
    uint64_t address = request->arguments[0];
    Span writable = free_pages_around(session, allocation, address, ACCESS_WRITE);
    Span readable = free_pages_around(session, allocation, address, ACCESS_READ);
    bool can_step = request->arguments[2] &&
                    (session->memory.steps < MAX_STEPS || hazards->faults < STEPS_ALWAYS_ALLOWED);
    hazards->faults++;
    if (!is_empty(writable)) {
        protect(session, allocation, writable, OPEN);
    } else if (!is_empty(readable) && request->arguments[1] == ACCESS_READ &&
               hazards->faults < MAX_FAULTS_PER_GUARD) {
        protect(session, allocation, readable, PROT_READ);
    } else if (hazards->faults >= MAX_FAULTS_PER_GUARD) {
        protect(session, allocation, guardable_pages(allocation), OPEN);
    } else if (can_step) {
        session->memory.steps++;
        request->results[1] = is_empty(readable) ? PROT_NONE : PROT_READ;
        return FAULT_STEP;
    } else {
        protect(session, allocation, (Span){page_below(address), page_above(address + 1)}, OPEN);
    }
    hazards->has_gaps = true;
    return FAULT_RESUME;
}

static Allocation *guarded_allocation_at(Session *session, uint64_t address) {
    LIST_FOR_EACH (registered, &session->memory.registered)
        if (holds(guardable_pages(*registered), address))
            return *registered;
    SimBuffer *buffer = buffer_find(session, address);
    if (!buffer || buffer->is_freed || !buffer_is_host_visible(buffer))
        return NULL;
    Allocation *allocation = allocation_of(session, buffer);
    return holds(guardable_pages(allocation), address) ? allocation : NULL;
}

cudaError_t serve_fault(Request *request) {
    Session *session = request->session;
    uint64_t address = request->arguments[0];
    Allocation *allocation = guarded_allocation_at(session, address);
    // Faults that go on when every page is open have another cause, such as a jump to this address.
    if (!allocation || allocation->hazards.faults > 2 * MAX_FAULTS_PER_GUARD)
        return cudaSuccess;
    AccessKind access = (AccessKind)smaller_of(request->arguments[1], ACCESS_WRITE);
    const Hazards *hazards = &allocation->hazards;
    if (access == ACCESS_UNKNOWN && !holds(hazards->closed, address))
        access = ACCESS_WRITE;
    if (guards_check_access(session, allocation, (Span){address, address + 1}, access,
                            request->site)) {
        guards_remove(session, allocation);
        allocation->hazards.faults++;
        request->results[0] = FAULT_RESUME;
    } else {
        request->results[0] = let_through(request, allocation);
    }
    return cudaSuccess;
}

cudaError_t serve_host_io(Request *request) {
    uint64_t address = request->arguments[0];
    Allocation *allocation = guarded_allocation_at(request->session, address);
    if (!allocation || !allocation->hazards.pending.count ||
        !buffer_holds(allocation->buffer, address))
        return cudaSuccess;
    Span bytes = {address, address + smaller_of(request->arguments[1], allocation->buffer->size)};
    AccessKind access = request->arguments[2] == ACCESS_WRITE ? ACCESS_WRITE : ACCESS_READ;
    guards_check_access(request->session, allocation, bytes, access, request->site);
    guards_remove(request->session, allocation);
    request->results[0] = true;
    return cudaSuccess;
}

cudaError_t serve_host_io_end(Request *request) {
    guards_restore(request->session);
    return cudaSuccess;
}
