// Global atomics take turns at L2, in one queue for each span of addresses. The longest queue
// bounds a launch's time.
#pragma once

#include "base/map.h"
#include "host/predict/card.h"
#include "host/predict/pattern.h"

typedef struct {
    double ns;
    double combined_ns; // if a warp's lanes had been added up first
    uint32_t op;        // the last to join it
} AtomicWait;

// Zeroed, but for its first two.
typedef struct {
    const Sample *sample;
    const Card *card;
    Map queue_at; // 1 + the index
    LIST(struct Queue) queues;
    struct Reach *reaches;  // by sampled block
    AtomicWait all, floats; // the turns of spans, and those of sectors
} AtomicQueues;

// The part of an access that is in one line. It stands for `weight` of the launch's.
void queues_join(AtomicQueues *queues, size_t block, const SampledAccess *access,
                 const PatternLine *part, double weight);
// Frees them. The card runs `blocks_at_once`.
AtomicWait queues_finish(AtomicQueues *queues, double blocks_at_once);
