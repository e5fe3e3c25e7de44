// cp.async. The bytes move at once, but count as in flight until a wait covers them: any use of
// them before that is an error. The race detector sees a copy at both ends of its flight.
#pragma once

#include "device/execute/machine.h"

// One operation's copies, for the lanes of one warp.
typedef struct {
    const Op *op;
    uint64_t number;       // in the warp's order
    uint64_t barrier_tick; // when it started
    uint32_t lanes;        // in flight
    uint32_t tied;         // to an mbarrier
    uint32_t sourced;      // that copy whole, from `sources`
    uint32_t uncommitted;  // at `last_wait`
    uint32_t waited;       // that have passed a wait which left them in flight
    const Op *last_wait;
    uint32_t groups[WARP_SIZE];
    uint64_t targets[WARP_SIZE], sources[WARP_SIZE];
} AsyncCopy;

// A cp.async.mbarrier.arrive: the lanes' earlier copies are done once that phase is seen to end.
typedef struct {
    uint64_t before; // a copy's number
    uint32_t lanes, phases;
    uint64_t barriers[WARP_SIZE];
} AsyncArrival;

typedef struct {
    uint64_t issued;
    uint32_t open_group[WARP_SIZE];
    uint32_t awaited_groups[WARP_SIZE]; // so many of each lane's groups are done
    LIST(AsyncCopy) pending;
    LIST(AsyncArrival) arrivals;
} WarpCopies;

typedef struct AsyncCopies {
    WarpCopies *warps;
    uint8_t **in_flight; // by shared array, a bit for each byte; NULL until needed
    bool has_finding;
} AsyncCopies;

// In checks/in_flight.c.

// For an access to a shared array that has had a copy. `values` is what a store is about to write.
void in_flight_check(Warp *warp, const Op *op, const Access *access, SimAccessKind kind,
                     const uint8_t *values);
void in_flight_report_source(Warp *warp, const AsyncCopy *copy, uint32_t lane, const Region *region,
                             int64_t offset);
// The help for a race between these operations, if one is a copy to this region; else NULL.
const char *in_flight_race_help(const Region *region, const Op *op, const Op *other);
