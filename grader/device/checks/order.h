// Happens-before among the threads of one launch: program order, warp and block barriers, and a
// fence followed by a signal (an atomic or a flag) that the other thread has seen.
//
// A signal is taken to carry every fence that came before it in the simulation, whichever thread
// made it. That needs one number a thread instead of a vector clock, and it never invents a race;
// it misses one between threads that each hold a different lock.
#pragma once

#include "device/execute/machine.h"

// Whether a recorded access by `other_lane` happens before what `lane` does now.
bool order_precedes(const Warp *warp, uint32_t lane, const LogEntry *record, uint32_t other_lane);

void order_start_warp(Warp *warp);
// members[lane] is the lanes that each of `lanes` has synchronised with.
void order_warp_sync(Warp *warp, uint32_t lanes, const uint32_t members[WARP_SIZE]);
void order_barrier(Worker *worker, Block *block);
void order_fence(Warp *warp, uint32_t lanes, bool is_block_scope);
// The reading and the writing half of an access that may synchronise.
void order_poll(Warp *warp, const Op *op, const Access *access);
void order_signal(Warp *warp, const Op *op, const Access *access);
void order_free(Worker *worker);
