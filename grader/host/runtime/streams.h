// Streams and events. Work is done as it is issued; vector clocks keep track of what a GPU would
// have promised about its order.
#pragma once

#include "base/map.h"
#include "host/runtime/request.h"

// The `tick`th piece of work in the stream at `slot`.
typedef struct {
    uint32_t slot;
    uint64_t tick;
} Moment;

// For each slot, the last tick that is known to be over.
typedef LIST(uint64_t) Clock;

static inline bool clock_has_seen(const Clock *clock, Moment moment) {
    return moment.slot < clock->count && clock->items[moment.slot] >= moment.tick;
}

// Adds to `clock` all that `other` has seen.
void clock_join(Clock *clock, const Clock *other);

// Of a graph's nodes.
typedef LIST(uint32_t) Indexes;

struct Stream {
    Moment latest;
    Moment running; // its last launch, until a query has found that unfinished
    Clock clock;
    uint64_t number; // for people: 0 is the default stream
    bool is_non_blocking, is_destroyed;
    int priority;
    Graph *capture;
    Indexes last_nodes; // in `capture`: what its next work waits for
};

typedef struct {
    LIST(Stream *) slots; // the first is the default stream
    Map of_thread;
    uint64_t created;
    size_t non_blocking_count;
    Clock host;
    Clock announced; // what host functions have come after, and may have told the host of
    const Stream *host_function_stream; // while one of its host functions runs
    LIST(Graph *) captures;
    uint64_t captures_begun;
    Map capture_modes; // by thread, where it has chosen one
} Streams;

void streams_init(Streams *streams);
void streams_free(Streams *streams);

// NULL if there are too many. To give it back, set `is_destroyed`.
Stream *stream_new(Streams *streams, bool is_non_blocking);
// NULL for a handle that is no live stream.
Stream *stream_find(Session *session, uint64_t handle);
cudaError_t refuse_unknown_stream(const Request *request);
// Starts the stream's next piece of work, which becomes its `latest`. Returns its clock.
const Clock *stream_advance(Session *session, Stream *stream);
// Whether its latest work would ever start: not after a fault, or behind a kernel that waits.
bool stream_can_work(const Session *session, const Stream *stream);
// Whether work in another stream could run alongside this one's.
bool stream_may_overlap(const Session *session, const Stream *stream);

// The host waits. These return the error of a kernel that has faulted.
cudaError_t host_wait_for(Session *session, const Clock *clock);
cudaError_t host_wait_for_all(Session *session);
// The host asks instead, and waits only if the request's first result then says "ready".
cudaError_t host_ask_about(Request *request, const Clock *clock);
// Whether the host code that runs now comes after the moment.
bool host_has_seen(const Session *session, Moment moment);

cudaError_t serve_synchronize(Request *request);
cudaError_t serve_stream_create(Request *request);
cudaError_t serve_stream_destroy(Request *request);
cudaError_t serve_stream_info(Request *request);
cudaError_t serve_stream_synchronize(Request *request);
cudaError_t serve_stream_wait(Request *request);
cudaError_t serve_host_function(Request *request);
cudaError_t serve_event_create(Request *request);
cudaError_t serve_event_destroy(Request *request);
cudaError_t serve_event_record(Request *request);
cudaError_t serve_event_synchronize(Request *request);
cudaError_t serve_event_elapsed(Request *request);
