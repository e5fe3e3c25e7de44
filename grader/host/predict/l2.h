// The L2 cache, which outlasts a launch. It is followed by ranges of addresses, not line by line:
// how much of a range is still there depends on how many other bytes were used since.
#pragma once

#include "host/predict/traffic.h"

typedef struct {
    uint64_t start, end;
    double bytes; // of lines that were used in it
    uint64_t work;
} L2Range;

// A zeroed one is empty.
typedef struct {
    LIST(L2Range) ranges; // the latest last
    uint64_t work;        // launches and copies so far
} L2;

typedef struct {
    double read_bytes, written_bytes;
    double read_lines, written_lines;                     // that those lie in
    double scattered_read_lines, scattered_written_lines; // those that come in no order
    double read_misses; // the share of reads at L2 that go on to DRAM
} DramTraffic;

// All but `read_misses`.
void dram_traffic_add(DramTraffic *total, const DramTraffic *more);

// Of lines that so many bytes have followed, counting their own.
double l2_share_kept(const Card *card, double bytes);
// Passes a launch's or a copy's buffers through the cache, and gives the DRAM traffic of each.
void l2_pass(L2 *l2, const Card *card, const BufferTraffic *buffers, size_t count,
             DramTraffic *dram);
// One that is read, or written, once from end to end.
BufferTraffic l2_stream(uint64_t address, uint64_t bytes, bool is_written);
// For what the host has written, which goes past it.
void l2_forget(L2 *l2, uint64_t start, uint64_t end);
void l2_free(L2 *l2);
