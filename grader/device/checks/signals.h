// How threads synchronise through memory. A strong write carries what fences have released, an
// atomic update passes that on, and a strong read of the same word hears it. Each word is a signal
// of its own, and a scope of one block keeps it inside the block.
#pragma once

#include "device/execute/machine.h"

typedef struct Signal {
    Knowledge carries;
    uint64_t writer; // of the latest store
} Signal;

// A thread's or a block's latest change to a word. Only recent ones are kept.
typedef struct SignalNote {
    uint64_t sender; // see signals.c
    Word word;
    uint64_t tick, barrier_tick;
    uint64_t thread; // 32 * the warp's id + the lane
    uint32_t site;
    VectorClock fenced[SCOPES]; // before it
    Tenure ended;               // if the change gave a lock back
} SignalNote;

// The first word that a lane accesses.
Word signal_word(const Warp *warp, const Access *access, uint32_t lane);

static inline uint64_t signal_word_bit(Word word) {
    return 1ull << word % 61;
}

// These come after the access's race check, and a write's check after order_advance.
void signals_load(Warp *warp, const Op *op, const Access *access);
void signals_store(Warp *warp, const Op *op, const Access *access);
// An atomic's lanes act in turn. `changed` are those that changed memory.
void signals_update(Warp *warp, const Op *op, const Access *access, uint32_t changed);
// A barrier in shared memory has a signal for each of its two phases.
void signals_mbarrier(Warp *warp, const Op *op, const Access *access, uint32_t lanes,
                      uint32_t odd_lanes);

// NULL if there is none, or it has been pushed out.
const SignalNote *signals_thread_note(const Worker *worker, uint64_t thread, Word word);
const SignalNote *signals_block_note(const Worker *worker, uint64_t block, Word word);

void signals_clear(Signals *signals);
