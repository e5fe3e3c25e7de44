// A GPU knows nothing of the host's arrays, so these copies go ahead.
#include "host/runtime/host_memory.h"

#include "host/runtime/copies.h"
#include "host/runtime/state.h"

#include <inttypes.h>

#define MAX_FREED_BLOCKS 100000
// A stack that is further away is another one, as a coroutine has.
#define MAX_STACK_BYTES (8 << 20)

StackSpot host_memory_stack_spot(Session *session, uint64_t address) {
    const HostThread *caller = &session->caller;
    Symbols *symbols = session->config.symbols;
    for (uint32_t i = 0; symbols && address >= caller->bottom && i < caller->frame_count; i++)
        if (address < caller->tops[i])
            return (StackSpot){caller->tops[i], host_function_at(symbols, caller->frames[i]),
                               host_local_at(symbols, caller->frames[i], caller->tops[i], address)};
    return (StackSpot){0};
}

// ---- Sizes ----

static HostVariable find_array(const Side *side) {
    Session *session = side->request->session;
    const CopySide *asked = &side->asked;
    if (asked->heap_bytes)
        return (HostVariable){.start = asked->address - asked->heap_offset,
                              .size = asked->heap_bytes};
    StackSpot spot = host_memory_stack_spot(session, asked->address);
    if (spot.frame_top || !session->config.symbols)
        return spot.variable;
    return host_static_at(session->config.symbols, session->caller.load_bias, asked->address);
}

static void check_size(const Side *side) {
    Session *session = side->request->session;
    HostVariable array = find_array(side);
    uint64_t offset = side->region.address - array.start;
    if (!array.size || (offset <= array.size && side->region.span <= array.size - offset))
        return;
    report(session, side->request->site,
           (Finding){.id = FINDING_BAD_COPY,
                     .message = say(
                         session, "%s asks for %s%s, but its %s, %son the host, %s only %s.",
                         side->request->name, say_bytes(session, side->region.span),
                         offset ? say(session, " from byte %" PRIu64 " on", offset) : "",
                         side->role, array.name ? say(session, "`%s` ", array.name) : "",
                         array.name ? "has" : "was allocated with", say_bytes(session, array.size)),
                     .help = offset ? "A copy that starts inside an array must end inside it too. "
                                      "Its size counts bytes, and a pointer's offset elements."
                                    : "Compare the size of the copy with the size of the host's "
                                      "array. The copy and malloc count bytes; a declaration, new "
                                      "and std::vector count elements.",
                     .other_place = array.place,
                     .other_label = "declared here",
                     .buffer = array.name});
}

// ---- Lifetimes ----

typedef struct {
    uint64_t request;
    CallSite site;
} Freeing;

cudaError_t serve_host_free(Request *request) {
    Session *session = request->session;
    if (session->freed_blocks.count == MAX_FREED_BLOCKS)
        return cudaSuccess;
    uint64_t *slot = map_slot(&session->freed_blocks, request->arguments[0]);
    if (!*slot)
        *slot = (uintptr_t)arena_alloc(&session->strings, sizeof(Freeing));
    *(Freeing *)*slot = (Freeing){request->number, request->site};
    return cudaSuccess;
}

static void report_dead(const Side *side, const char *what, Finding finding) {
    Session *session = side->request->session;
    finding.id = FINDING_USE_AFTER_FREE;
    finding.message = say(session, "A graph repeats this %s when its %s, %s.", side->request->name,
                          side->role, what);
    finding.help = "A graph keeps the pointer, not the data, and copies at each launch. Keep the "
                   "host's array alive for as long as the graph is launched.";
    report(session, side->request->site, finding);
}

static void check_block_lives(const Side *side) {
    Session *session = side->request->session;
    const uint64_t *slot =
        map_find(&session->freed_blocks, side->asked.address - side->asked.heap_offset);
    const Freeing *freeing = slot ? (const Freeing *)*slot : NULL;
    if (freeing && freeing->request > side->request->number)
        report_dead(side, "on the host, has been freed",
                    (Finding){.other_place = session_place(session, freeing->site),
                              .other_label = "freed here"});
}

// Only the thread that recorded the copy shows its stack, and only as far as its backtrace goes.
static bool can_see(const HostThread *caller, uint32_t thread, uint64_t address) {
    uint64_t top = 0;
    for (uint32_t i = 0; i < caller->frame_count; i++)
        top = larger_of(top, caller->tops[i]);
    return caller->number == thread && address < top && top - address < MAX_STACK_BYTES;
}

// A variable's scope is less certain than its frame, because optimised code blurs it.
static void check_frame_lives(const Side *side, const StackSpot *then) {
    Session *session = side->request->session;
    if (!can_see(&session->caller, side->request->thread, side->asked.address))
        return;
    StackSpot now = host_memory_stack_spot(session, side->asked.address);
    const char *name = then->variable.name;
    bool has_returned = now.frame_top != then->frame_top || !equal(now.function, then->function);
    if (has_returned || (name && !now.variable.name))
        report_dead(side,
                    say(session, "%s, is gone: %s",
                        name ? say(session, "`%s`", name) : "a local variable",
                        has_returned ? "its function has returned" : "its block has ended"),
                    (Finding){.severity = has_returned ? SEVERITY_ERROR : SEVERITY_ADVICE,
                              .other_place = then->variable.place,
                              .other_label = "declared here",
                              .buffer = name});
}

void host_memory_check(const Side *side, const StackSpot *spot) {
    if (side->region.buffer || side->region.argument)
        return;
    if (!side->request->is_replayed)
        check_size(side);
    else if (side->asked.heap_bytes)
        check_block_lives(side);
    else if (spot->frame_top)
        check_frame_lives(side, spot);
}
