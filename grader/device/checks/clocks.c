#include "device/checks/clocks.h"

#include <stdlib.h>

enum { MAX_NODES = 1 << 21, RECENT_JOIN_BITS = 12 };

// Joins may take a few steps each, and run up a debt beyond that. Forgetting forgives only a
// little.
enum { STEPS_PER_JOIN = 4, MAX_DEBT = 1 << 23, FORGIVEN_DEBT = 1 << 14 };

// A warp's threads, or a block's, join nearly the same clocks one after another.
typedef struct ClockJoin {
    VectorClock a, b, result;
} ClockJoin;

static const ClockNode *node_of(const Clocks *clocks, VectorClock clock) {
    return &clocks->nodes.items[clock - clocks->forgotten - 1];
}

static VectorClock add_node(Clocks *clocks, ClockNode node) {
    LIST_PUSH(&clocks->nodes, node);
    return clocks->forgotten + clocks->nodes.count;
}

static int half_of(uint64_t key, uint32_t level) {
    return key >> (level - 1) & 1;
}

uint64_t clocks_at(const Clocks *clocks, VectorClock clock, uint64_t key) {
    if (clock <= clocks->forgotten)
        return 0;
    const ClockNode *node = node_of(clocks, clock);
    while (node->level)
        node = node_of(clocks, node->halves[half_of(key, node->level)]);
    return node->key == key ? node->tick : 0;
}

static VectorClock join_nodes(Clocks *clocks, VectorClock a, VectorClock b);

// `wide` has at least the level of `narrow`, and its keys' range includes the other's.
static VectorClock join_nested(Clocks *clocks, VectorClock wide, VectorClock narrow) {
    ClockNode outer = *node_of(clocks, wide), inner = *node_of(clocks, narrow), joined = outer;
    if (!outer.level)
        return outer.tick >= inner.tick ? wide : narrow;
    for (int half = 0; half < 2; half++) {
        if (outer.level == inner.level)
            joined.halves[half] = join_nodes(clocks, outer.halves[half], inner.halves[half]);
        else if (half == half_of(inner.key, outer.level))
            joined.halves[half] = join_nodes(clocks, outer.halves[half], narrow);
    }
    if (joined.halves[0] == outer.halves[0] && joined.halves[1] == outer.halves[1])
        return wide;
    if (joined.halves[0] == inner.halves[0] && joined.halves[1] == inner.halves[1])
        return narrow;
    return add_node(clocks, joined);
}

static VectorClock join_nodes(Clocks *clocks, VectorClock a, VectorClock b) {
    if (a == b)
        return a;
    // Of two equal clocks the older is kept, so that they come to be shared.
    VectorClock older = a < b ? a : b, newer = a < b ? b : a;
    ClockJoin *recent =
        &clocks->recent_joins[(older * 0x9e3779b97f4a7c15 + newer) * 0x9e3779b97f4a7c15 >>
                              (64 - RECENT_JOIN_BITS)];
    if (recent->a == older && recent->b == newer)
        return recent->result;
    clocks->debt++;
    ClockNode x = *node_of(clocks, older), y = *node_of(clocks, newer);
    uint64_t difference = (uint64_t)x.key ^ (uint64_t)y.key;
    VectorClock result;
    if (difference >> (x.level > y.level ? x.level : y.level)) {
        ClockNode both = {.key = x.key, .level = 64 - __builtin_clzll(difference)};
        both.halves[half_of(x.key, both.level)] = older;
        both.halves[half_of(y.key, both.level)] = newer;
        result = add_node(clocks, both);
    } else {
        result = x.level >= y.level ? join_nested(clocks, older, newer)
                                    : join_nested(clocks, newer, older);
    }
    *recent = (ClockJoin){older, newer, result};
    return result;
}

VectorClock clocks_join(Clocks *clocks, VectorClock a, VectorClock b) {
    if (a <= clocks->forgotten || a == b)
        return b;
    if (b <= clocks->forgotten)
        return a;
    if (!clocks->recent_joins)
        clocks->recent_joins = xcalloc(1 << RECENT_JOIN_BITS, sizeof(ClockJoin));
    clocks->debt = clocks->debt > STEPS_PER_JOIN ? clocks->debt - STEPS_PER_JOIN : 0;
    return join_nodes(clocks, a, b);
}

VectorClock clocks_with(Clocks *clocks, VectorClock clock, uint64_t key, uint64_t tick) {
    if (clocks_at(clocks, clock, key) >= tick)
        return clock;
    return clocks_join(clocks, clock, add_node(clocks, (ClockNode){.key = key, .tick = tick}));
}

bool clocks_are_spent(const Clocks *clocks) {
    return clocks->nodes.count > MAX_NODES || clocks->debt > MAX_DEBT;
}

void clocks_forget(Clocks *clocks) {
    clocks->forgotten += clocks->nodes.count;
    clocks->nodes.count = 0;
    if (clocks->debt > MAX_DEBT)
        clocks->debt = MAX_DEBT - FORGIVEN_DEBT;
}

void clocks_free(Clocks *clocks) {
    LIST_FREE(&clocks->nodes);
    free(clocks->recent_joins);
}
