// Work that was probably meant for a capture, but was given to a stream outside it. That is
// allowed, so it is advice, and only where the stream was left out or the graph works on the same
// memory.
#include "host/runtime/graphs.h"
#include "host/runtime/state.h"

#include <string.h>

#define MAX_ESCAPES 32 // for each capture

// The first buffer from `*at` on that a word of the request points into, or NULL.
static const SimBuffer *next_buffer(const Request *request, size_t *at) {
    size_t end = request->operation == OP_COPY ? sizeof(CopyRequest) : request->payload_size;
    for (uint64_t word; *at + sizeof word <= end;) {
        memcpy(&word, request->payload + *at, sizeof word);
        *at += sizeof word;
        const SimBuffer *buffer = sim_buffer_at(request->session->device, word);
        if (buffer)
            return buffer;
    }
    return NULL;
}

void escapes_note(const Request *request) {
    LIST_FOR_EACH (capture, &request->session->streams.captures) {
        Graph *graph = *capture;
        if (graph->thread != request->thread || graph->escapes.count == MAX_ESCAPES)
            continue;
        Escape escape = {.site = request->site,
                         .function = request->name,
                         .is_in_default_stream =
                             !object_find(request->session, OBJECT_STREAM, request->stream_handle)};
        const SimBuffer *buffer;
        for (size_t at = 0; (buffer = next_buffer(request, &at));)
            LIST_PUSH(&escape.buffers, buffer->address);
        LIST_PUSH(&graph->escapes, escape);
    }
}

static bool shares_memory(Session *session, const Graph *graph, const Escape *escape) {
    LIST_FOR_EACH (node, &graph->nodes) {
        const SimBuffer *buffer;
        for (size_t at = 0; (buffer = next_buffer(&node->work, &at));) {
            spending_add(session, WORK_ON_GRAPHS, 1 + escape->buffers.count / 64);
            LIST_FOR_EACH (address, &escape->buffers)
                if (*address == buffer->address)
                    return true;
        }
    }
    return false;
}

void escapes_report(Session *session, const Graph *graph) {
    LIST_FOR_EACH (escape, &graph->escapes) {
        if (!escape->is_in_default_stream && graph->nodes.count &&
            !shares_memory(session, graph, escape))
            continue;
        report(session, escape->site,
               (Finding){.id = FINDING_NOT_CAPTURED,
                         .severity = SEVERITY_ADVICE,
                         .message = say(session,
                                        "This %s goes to %s, which is not being captured. It runs "
                                        "once, now, and is no part of the graph.",
                                        escape->function,
                                        escape->is_in_default_stream ? "the default stream"
                                                                     : "another stream"),
                         .help = "If the graph should repeat it, give it the capturing stream, or "
                                 "one that has waited for an event from that. Otherwise move it "
                                 "before the capture.",
                         .other_place = session_place(session, graph->begun_at),
                         .other_label = "the capture begins here"});
    }
}

void escapes_free(Graph *graph) {
    LIST_FOR_EACH (escape, &graph->escapes)
        LIST_FREE(&escape->buffers);
    LIST_FREE(&graph->escapes);
}
