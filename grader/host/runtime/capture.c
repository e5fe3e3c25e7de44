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

cudaError_t capture_route(Request *request) {
    const Stream *stream = request->stream;
    if (stream->latest.slot == 0)
        LIST_FOR_EACH (capture, &request->session->streams.captures)
            if (!(*capture)->origin->is_non_blocking)
                return capture_invalidate(*capture, cudaErrorStreamCaptureImplicit);
    if (capture_status(stream) == cudaStreamCaptureStatusInvalidated)
        return cudaErrorStreamCaptureInvalidated;
    request->graph = stream->capture;
    return cudaSuccess;
}

cudaError_t capture_forbid(const Request *request, bool always) {
    cudaError_t error = cudaSuccess;
    LIST_FOR_EACH (capture, &request->session->streams.captures) {
        Graph *graph = *capture;
        if (always || graph->mode == cudaStreamCaptureModeGlobal ||
            (graph->mode == cudaStreamCaptureModeThreadLocal && graph->thread == request->thread))
            error = capture_invalidate(graph, cudaErrorStreamCaptureUnsupported);
    }
    return error;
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
    cudaError_t error = graph->is_invalidated ? cudaErrorStreamCaptureInvalidated
                        : is_joined(graph)    ? cudaSuccess
                                              : cudaErrorStreamCaptureUnjoined;
    if (error) {
        graph_destroy(request->session, graph);
        return error;
    }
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
