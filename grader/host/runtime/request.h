// One request from the program, from its bytes to its answer. The bytes are untrusted.
#pragma once

#include "host/client/protocol.h"
#include "host/debuginfo/host_variables.h"
#include "host/runtime/session.h"

#include <driver_types.h>

typedef struct Stream Stream;
typedef struct Graph Graph;

// Where on a thread's stack something lies. All is 0 if it does not.
typedef struct {
    uint64_t frame_top;
    const char *function;
    HostVariable variable; // its name is NULL if there is no telling
} StackSpot;

typedef struct {
    Session *session;
    Operation operation;
    const char *name; // of the CUDA function; lives as long as the session
    CallSite site;
    uint32_t thread, node;
    uint64_t stream_handle, arguments[4];
    const uint8_t *payload; // unaligned; at least as long as the operation's fixed part
    size_t payload_size;

    Stream *stream;   // for operations that take one
    Graph *graph;     // where the work is recorded instead of being done, or NULL
    bool is_replayed; // by a graph
    uint64_t results[4];

    uint64_t number;          // of the session's requests
    StackSpot stack_spots[2]; // of a recorded copy's destination and source
} Request;

// Decodes a message, carries it out and replies. A malformed one ends the program as a crash.
void request_serve(Session *session, const void *bytes, size_t size);
// Carries out a graph's node.
cudaError_t request_replay(Request *request);
// The index in the trace of the call that is being served.
size_t request_trace_index(const Session *session);

// A session without a program, for tests and fuzzers: give it messages with request_serve. What it
// asks of the program succeeds without happening.
Session *session_start_detached(const SessionConfig *config);
