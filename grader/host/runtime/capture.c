// Stream capture: work that is issued to a capturing stream becomes a node of a graph.
#include "host/runtime/graphs.h"

#include "host/runtime/state.h"

cudaError_t capture_invalidate(Graph *graph, cudaError_t error) {
    if (graph)
        graph->is_invalidated = true;
    return error;
}

Graph *capture_find(const Session *session, uint64_t number) {
    LIST_FOR_EACH (capture, &session->streams.captures)
        if ((*capture)->capture_number == number)
            return *capture;
    return NULL;
}

uint64_t capture_number(const Stream *stream) {
    return stream->capture ? stream->capture->capture_number : 0;
}

enum cudaStreamCaptureStatus capture_status(const Stream *stream) {
    if (!stream->capture)
        return cudaStreamCaptureStatusNone;
    return stream->capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                           : cudaStreamCaptureStatusActive;
}

Graph *capture_blocking(const Session *session, const Stream *stream) {
    if (stream->latest.slot == 0)
        LIST_FOR_EACH (capture, &session->streams.captures)
            if (!(*capture)->origin->is_non_blocking)
                return *capture;
    return NULL;
}

static cudaError_t spoil(const Request *request, Graph *graph, cudaError_t error, const char *why,
                         const char *help) {
    Session *session = request->session;
    return refuse(
        request, capture_invalidate(graph, error),
        (Finding){.id = FINDING_NOT_CAPTURED,
                  .message = say(session, "This %s %s. It fails, and so does the capture.",
                                 request->name, why),
                  .help = help,
                  .other_place = session_place(session, graph->begun_at),
                  .other_label = "the capture begins here"});
}

static cudaError_t spoil_by_call(const Request *request, Graph *graph) {
    return spoil(request, graph, cudaErrorStreamCaptureUnsupported,
                 "is not allowed while a stream is being captured",
                 "A capture only records work for later. Make this call before it begins, or after "
                 "it has ended.");
}

cudaError_t capture_route(Request *request) {
    const Stream *stream = request->stream;
    Graph *blocking = capture_blocking(request->session, stream);
    if (blocking)
        return spoil(request, blocking, cudaErrorStreamCaptureImplicit,
                     "goes to the default stream while another is being captured",
                     "Give it the capturing stream: as a launch's fourth argument, or by a call's "
                     "Async form. Or move it out of the capture.");
    if (capture_status(stream) == cudaStreamCaptureStatusInvalidated)
        return cudaErrorStreamCaptureInvalidated;
    request->graph = stream->capture;
    return cudaSuccess;
}

cudaError_t capture_forbid_stream(Request *request) {
    cudaError_t error = capture_route(request);
    return !error && request->graph ? spoil_by_call(request, request->graph) : error;
}

// Whether the modes of the capture and of the calling thread leave that thread free.
static bool allows_unsafe_calls(const Request *request, const Graph *graph) {
    const uint64_t *chosen = map_find(&request->session->streams.capture_modes, request->thread);
    uint64_t mode = chosen ? *chosen : cudaStreamCaptureModeGlobal;
    if (graph->thread == request->thread)
        return mode == cudaStreamCaptureModeRelaxed || graph->mode == cudaStreamCaptureModeRelaxed;
    return mode != cudaStreamCaptureModeGlobal || graph->mode != cudaStreamCaptureModeGlobal;
}

cudaError_t capture_forbid(const Request *request, bool always) {
    cudaError_t error = cudaSuccess;
    LIST_FOR_EACH (capture, &request->session->streams.captures)
        if (always || !allows_unsafe_calls(request, *capture))
            error = spoil_by_call(request, *capture);
    return error;
}

cudaError_t serve_capture_mode(Request *request) {
    if (request->arguments[0] > cudaStreamCaptureModeRelaxed)
        return cudaErrorInvalidValue;
    uint64_t *mode = map_slot(&request->session->streams.capture_modes, request->thread);
    request->results[0] = *mode;
    *mode = request->arguments[0];
    return cudaSuccess;
}

cudaError_t capture_join(const Request *request, uint64_t number, const Indexes *nodes) {
    Stream *stream = request->stream;
    Graph *graph = capture_find(request->session, number);
    if (!graph)
        return cudaErrorInvalidValue;
    if (stream->latest.slot == 0)
        return capture_invalidate(graph, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != graph)
        return capture_invalidate(graph, cudaErrorStreamCaptureMerge);
    if (!stream->capture)
        stream->last_nodes.count = 0;
    stream->capture = graph;
    indexes_join(&stream->last_nodes, nodes);
    return cudaSuccess;
}

cudaError_t serve_capture_begin(Request *request) {
    Streams *streams = &request->session->streams;
    Stream *stream = request->stream;
    if (request->arguments[0] > cudaStreamCaptureModeRelaxed)
        return cudaErrorInvalidValue;
    if (stream->latest.slot == 0)
        return cudaErrorStreamCaptureUnsupported;
    if (stream->capture)
        return cudaErrorIllegalState;
    stream->last_nodes.count = 0;
    stream->capture = xmalloc(sizeof(Graph));
    *stream->capture = (Graph){.capture_number = ++streams->captures_begun,
                               .origin = stream,
                               .begun_at = request->site,
                               .thread = request->thread,
                               .mode = (enum cudaStreamCaptureMode)request->arguments[0]};
    LIST_PUSH(&streams->captures, stream->capture);
    return cudaSuccess;
}

static void stop_capturing(Streams *streams, const Graph *graph) {
    LIST_FOR_EACH (slot, &streams->slots)
        if ((*slot)->capture == graph)
            (*slot)->capture = NULL;
    size_t kept = 0;
    LIST_FOR_EACH (capture, &streams->captures)
        if (*capture != graph)
            streams->captures.items[kept++] = *capture;
    streams->captures.count = kept;
}

// Whether the stream where the capture began has waited for all the work in it.
static bool is_joined(const Graph *graph) {
    bool *is_awaited = xcalloc(graph->nodes.count + 1, sizeof *is_awaited);
    LIST_FOR_EACH (index, &graph->origin->last_nodes)
        is_awaited[*index] = true;
    LIST_FOR_EACH (node, &graph->nodes)
        LIST_FOR_EACH (index, &node->after)
            is_awaited[*index] = true;
    size_t count = 0;
    while (is_awaited[count])
        count++;
    free(is_awaited);
    return count == graph->nodes.count;
}

cudaError_t serve_capture_end(Request *request) {
    Graph *graph = request->stream->capture;
    if (!graph)
        return cudaErrorIllegalState;
    if (graph->origin != request->stream)
        return capture_invalidate(graph, cudaErrorStreamCaptureUnmatched);
    stop_capturing(&request->session->streams, graph);
    bool is_foreign =
        graph->thread != request->thread && graph->mode != cudaStreamCaptureModeRelaxed;
    cudaError_t error = is_foreign              ? cudaErrorStreamCaptureWrongThread
                        : graph->is_invalidated ? cudaErrorStreamCaptureInvalidated
                        : is_joined(graph)      ? cudaSuccess
                                                : cudaErrorStreamCaptureUnjoined;
    if (error) {
        graph_destroy(request->session, graph);
        return error;
    }
    escapes_report(request->session, graph);
    request->results[0] = graph_publish(request->session, graph);
    return cudaSuccess;
}

void captures_abandon(Session *session) {
    Streams *streams = &session->streams;
    LIST_FOR_EACH (slot, &streams->slots)
        (*slot)->capture = NULL;
    LIST_FOR_EACH (capture, &streams->captures)
        graph_destroy(session, *capture);
    streams->captures.count = 0;
}
