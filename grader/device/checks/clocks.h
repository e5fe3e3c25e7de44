// Vector clocks for millions of threads: sparse, immutable maps from a key to a tick, which share
// all that they have in common. Nothing is freed singly; when they cost too much, all are
// forgotten.
#pragma once

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>

// 0 is the empty clock, and so is any that has been forgotten.
typedef uint64_t VectorClock;

// Holds the keys that equal `key` but for their lowest `level` bits. At level 0 it is one entry.
typedef struct {
    uint64_t key : 56, level : 8;
    union {
        VectorClock halves[2];
        uint64_t tick;
    };
} ClockNode;

typedef struct {
    LIST(ClockNode) nodes;
    VectorClock forgotten; // and all before it
    int64_t debt;          // steps of joining, beyond what the joins are allowed
    struct ClockJoin *recent_joins;
} Clocks;

// 0 if the key is not there.
uint64_t clocks_at(const Clocks *clocks, VectorClock clock, uint64_t key);
// Each key with the later of its two ticks.
VectorClock clocks_join(Clocks *clocks, VectorClock a, VectorClock b);
VectorClock clocks_with(Clocks *clocks, VectorClock clock, uint64_t key, uint64_t tick);

// Whether they have used up their memory or their time.
bool clocks_are_spent(const Clocks *clocks);
void clocks_forget(Clocks *clocks);
void clocks_free(Clocks *clocks);
