#include "runtime/graphs.h"

#include "runtime/state.h"

#include <string.h>

// Of all graphs together.
#define MAX_GRAPH_BYTES (256 << 20)

struct Graph {
    LIST(Request) nodes; // each owns its payload
    bool is_executable;

    // While it is being captured.
    uint64_t capture_number;
    const Stream *origin;
    uint32_t thread;
    enum cudaStreamCaptureMode mode;
    bool is_invalidated;
};

// ---- Nodes ----

static void free_node(Session *session, Request *node) {
    session->graph_bytes -= sizeof *node + node->payload_size;
    free((void *)node->payload);
}

static bool copy_node(Session *session, const Request *original, Request *node) {
    size_t bytes = sizeof *node + original->payload_size;
    if (session->graph_bytes + bytes > MAX_GRAPH_BYTES) {
        report_unsupported(session, original->site, "graphs of more than 256 MiB in all");
        return false;
    }
    session->graph_bytes += bytes;
    *node = *original;
    node->payload =
        memcpy(xmalloc(original->payload_size + 1), original->payload, original->payload_size);
    return true;
}

static cudaError_t append_nodes(Session *session, Graph *graph, const Request *nodes,
                                size_t count) {
    for (size_t i = 0; i < count; i++) {
        Request node;
        if (!copy_node(session, &nodes[i], &node))
            return cudaErrorMemoryAllocation;
        LIST_PUSH(&graph->nodes, node);
    }
    return cudaSuccess;
}

static void clear_nodes(Session *session, Graph *graph) {
    LIST_FOR_EACH (node, &graph->nodes)
        free_node(session, node);
    LIST_FREE(&graph->nodes);
}

cudaError_t graph_record(Request *request) {
    Graph *graph = request->graph;
    if (!request->node) {
        request->results[0] = request->stream_handle + 1 + graph->nodes.count;
        return append_nodes(request->session, graph, request, 1);
    }
    if (request->node > graph->nodes.count)
        return cudaErrorInvalidValue;
    Request *old = &graph->nodes.items[request->node - 1], node;
    if (old->operation != request->operation || !copy_node(request->session, request, &node))
        return cudaErrorInvalidValue;
    free_node(request->session, old);
    *old = node;
    return cudaSuccess;
}

cudaError_t serve_nothing(Request *request) {
    return request->graph ? graph_record(request) : cudaSuccess;
}

// ---- Graphs ----

static void destroy_graph(Session *session, void *graph) {
    clear_nodes(session, graph);
    free(graph);
}

static uint64_t publish(Session *session, Graph *graph) {
    return object_add(session, (Object){OBJECT_GRAPH, graph, destroy_graph});
}

Graph *graph_find(const Session *session, uint64_t handle) {
    return object_find(session, OBJECT_GRAPH, handle);
}

cudaError_t serve_graph_create(Request *request) {
    request->results[0] = publish(request->session, xcalloc(1, sizeof(Graph)));
    return cudaSuccess;
}

cudaError_t serve_graph_copy(Request *request) {
    const Graph *original = graph_find(request->session, request->arguments[0]);
    if (!original)
        return cudaErrorInvalidValue;
    Graph *graph = xcalloc(1, sizeof *graph);
    graph->is_executable = request->arguments[1];
    request->results[0] = publish(request->session, graph);
    return append_nodes(request->session, graph, original->nodes.items, original->nodes.count);
}

cudaError_t serve_graph_update(Request *request) {
    Graph *executable = graph_find(request->session, request->arguments[0]);
    const Graph *graph = graph_find(request->session, request->arguments[1]);
    if (!executable || !graph || executable == graph)
        return cudaErrorInvalidValue;
    bool is_alike = executable->nodes.count == graph->nodes.count;
    for (size_t i = 0; is_alike && i < graph->nodes.count; i++)
        is_alike = executable->nodes.items[i].operation == graph->nodes.items[i].operation;
    if (!is_alike) {
        request->session->failures.explained++; // programs try this, and fall back
        return cudaErrorGraphExecUpdateFailure;
    }
    clear_nodes(request->session, executable);
    return append_nodes(request->session, executable, graph->nodes.items, graph->nodes.count);
}

cudaError_t serve_graph_nodes(Request *request) {
    const Graph *graph = graph_find(request->session, request->arguments[0]);
    request->results[0] = graph ? graph->nodes.count : 0;
    return graph ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t serve_graph_launch(Request *request) {
    Session *session = request->session;
    const Graph *graph = graph_find(session, request->arguments[0]);
    if (!graph || !graph->is_executable)
        return cudaErrorInvalidValue;
    cudaError_t error = capture_route(request);
    if (!error && request->graph)
        return append_nodes(session, request->graph, graph->nodes.items, graph->nodes.count);
    for (size_t i = 0; !error && !session->is_over && i < graph->nodes.count; i++) {
        Request node = graph->nodes.items[i];
        node.stream = request->stream;
        node.graph = NULL;
        node.is_replayed = true;
        error = request_replay(&node);
    }
    return error;
}

cudaError_t serve_graph_destroy(Request *request) {
    bool existed = object_destroy(request->session, OBJECT_GRAPH, request->arguments[0]);
    return existed ? cudaSuccess : cudaErrorInvalidValue;
}

// ---- Capture ----

cudaError_t capture_invalidate(Graph *graph, cudaError_t error) {
    graph->is_invalidated = true;
    return error;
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

cudaError_t capture_join(const Request *request, uint64_t number) {
    Stream *stream = request->stream;
    LIST_FOR_EACH (capture, &request->session->streams.captures) {
        if ((*capture)->capture_number != number)
            continue;
        if (stream->latest.slot == 0)
            return capture_invalidate(*capture, cudaErrorStreamCaptureImplicit);
        if (stream->capture && stream->capture != *capture)
            return capture_invalidate(*capture, cudaErrorStreamCaptureMerge);
        stream->capture = *capture;
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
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

cudaError_t serve_capture_end(Request *request) {
    Graph *graph = request->stream->capture;
    if (!graph)
        return cudaErrorIllegalState;
    if (graph->origin != request->stream)
        return capture_invalidate(graph, cudaErrorStreamCaptureUnmatched);
    stop_capturing(&request->session->streams, graph);
    if (graph->is_invalidated) {
        destroy_graph(request->session, graph);
        return cudaErrorStreamCaptureInvalidated;
    }
    request->results[0] = publish(request->session, graph);
    return cudaSuccess;
}

void captures_abandon(Session *session) {
    Streams *streams = &session->streams;
    LIST_FOR_EACH (slot, &streams->slots)
        (*slot)->capture = NULL;
    LIST_FOR_EACH (capture, &streams->captures)
        destroy_graph(session, *capture);
    streams->captures.count = 0;
}
