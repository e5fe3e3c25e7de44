// What threads, warps, blocks and workers keep for order.h and signals.h. Times are ticks, which
// each worker counts for itself.
#pragma once

#include "device/checks/clocks.h"
#include "device/decode/program.h"

enum { BARRIERS = 16 };

// Names four bytes of global or shared memory.
typedef uint64_t Word;

// A thread's latest look at a flag or an atomic's result.
typedef struct {
    uint64_t tick;
    Word word; // the latest whose value it has tested
} Sighting;

// What a thread has learnt of other threads' accesses. It travels with barriers and signals.
typedef struct {
    VectorClock ordered;        // these happen before whatever it does next
    VectorClock fenced[SCOPES]; // a fence has released these; one of its own would acquire them
    Sighting latest;
    uint64_t seen_words; // a Bloom filter of all its sightings
} Knowledge;

// A thread's time with a lock: from a swap that changed a word, to its next write there.
typedef struct {
    Word word;
    uint64_t taken;          // 0 if there is no lock
    uint64_t fenced[SCOPES]; // its first fence after that, or 0
} Tenure;

typedef struct {
    Knowledge knows;
    Tenure lock;
} LaneOrder;

// What warp-wide instructions have ordered.
typedef struct {
    uint64_t whole_tick;          // all lanes know all that came before
    uint64_t (*knows)[WARP_SIZE]; // [a][b]: a knows what b did before this; NULL until needed
    uint32_t unshared;            // lanes that have learnt something since whole_tick
} WarpSync;

typedef struct {
    uint64_t tick;   // accesses are recorded with this; it moves at each synchronisation
    WarpSync strict; // by __syncwarp
    WarpSync loose;  // by shuffles and votes as well
    uint64_t shuffle_tick;
    uint32_t informed; // these have a LaneOrder; the others know what their block does
    LaneOrder *lanes;
} WarpOrder;

// By Word: what a thread learns when it reads the latest strong write there.
typedef struct {
    Map index; // 1 + the place in `list`
    LIST(struct Signal) list;
} Signals;

typedef struct {
    uint64_t barrier_tick;
    uint32_t barrier_site; // 1 + that of the latest barrier
    Knowledge knows;       // all its threads do
    Knowledge *arrived;    // at each barrier with a count; NULL until needed
    Signals signals;       // as its own threads see them
} BlockOrder;

typedef struct {
    uint64_t tick;
    Clocks clocks;
    uint64_t forgotten_tick; // earlier accesses count as ordered, since their clocks are gone
    Signals signals;         // as other blocks see them
    struct SignalNote *notes;
} WorkerOrder;
