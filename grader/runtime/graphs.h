// Graphs, as lists of recorded requests, and stream capture, which makes them.
#pragma once

#include "runtime/request.h"

Graph *graph_find(const Session *session, uint64_t handle);
// Adds the request to its `graph`, or puts it in the place of its `node`.
cudaError_t graph_record(Request *request);

// Sets the request's `graph` if its stream is capturing. Fails if a capture forbids the stream.
cudaError_t capture_route(Request *request);
// For calls that cannot be made while a capture is going on; `always` even in relaxed mode.
cudaError_t capture_forbid(const Request *request, bool always);
// Spoils the capture, and returns `error`.
cudaError_t capture_invalidate(Graph *graph, cudaError_t error);
// Draws the request's stream into the capture with this number.
cudaError_t capture_join(const Request *request, uint64_t number);
// 0 if the stream is not capturing.
uint64_t capture_number(const Stream *stream);
enum cudaStreamCaptureStatus capture_status(const Stream *stream);
void captures_abandon(Session *session);

cudaError_t serve_nothing(Request *request);
cudaError_t serve_capture_begin(Request *request);
cudaError_t serve_capture_end(Request *request);
cudaError_t serve_graph_create(Request *request);
cudaError_t serve_graph_copy(Request *request);
cudaError_t serve_graph_update(Request *request);
cudaError_t serve_graph_nodes(Request *request);
cudaError_t serve_graph_launch(Request *request);
cudaError_t serve_graph_destroy(Request *request);
