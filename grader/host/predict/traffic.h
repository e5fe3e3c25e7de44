// A launch's accesses to memory, as far as the L2 cache's door. The sampled blocks take turns as
// they would on one multiprocessor, in front of its L1 cache, and stand for all the others.
#pragma once

#include "host/predict/queues.h"

enum { ACCESS_KINDS = 3, REUSE_STEPS = 16 };

// All numbers here are for the whole launch, and requests are by warp.
typedef struct {
    double shared_requests, shared_bytes;
    double shared_passes, shared_turns, shared_rivals, shared_pairs; // sums of WarpPattern's

    double requests, bytes, l1_cycles, constant_cycles;
    double misses; // requests that wait for L2, if only for what another warp has asked it for
    double lines[ACCESS_KINDS], sectors[ACCESS_KINDS]; // that go to L2, by SimAccessKind
    uint32_t buffer;                                   // the last that it used
    bool is_local;                                     // it uses a local array

    AtomicWait atomics; // the longest queue, if this is in it
} OpTraffic;

// A buffer's reads or writes at L2. Reads count in whole bursts, and writes in sectors.
typedef struct {
    double bytes, lines;
    double distinct_bytes, distinct_lines;
} BufferFlow;

typedef struct {
    SampledRange range;
    BufferFlow reads, writes;
    double stored_bytes; // by threads
    double far_flung;    // visits to lines from requests that reach across much of the range
    double footprint;    // the bytes of all lines that are used
    // Uses of a line that was used before: [i] has those less than 2^-i of the launch later.
    double reuses[REUSE_STEPS];
} BufferTraffic;

// Of written sectors, about so many are not written whole. If half the bytes are left out, all are.
static inline double partial_share(double stored_bytes, double sector_bytes) {
    double share = sector_bytes > stored_bytes ? 2 * (1 - stored_bytes / sector_bytes) : 0;
    return share < 1 ? share : 1;
}

typedef struct {
    OpTraffic *ops; // as in the sample; an instruction's is all in its first operation
    LIST(BufferTraffic) buffers;
} Traffic;

// `resident` blocks share a multiprocessor, and leave it `l1_bytes` of cache. Without `has_locals`,
// ptxas has found registers for the local arrays of the PTX.
Traffic traffic_of(const Sample *sample, const Card *card, int resident, double l1_bytes,
                   bool has_locals);
void traffic_free(Traffic *traffic);
