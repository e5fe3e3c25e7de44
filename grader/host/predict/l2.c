#include "host/predict/l2.h"

#include <math.h>
#include <string.h>

enum { MAX_RANGES = 256 };

double l2_share_kept(const Card *card, double bytes) {
    double lost =
        (bytes - card->l2_keeps_all_bytes) / (card->l2_keeps_none_bytes - card->l2_keeps_all_bytes);
    return 1 - fmin(fmax(lost, 0), 1);
}

// The share of `b` that is in `a`.
static double overlap(uint64_t a_start, uint64_t a_end, uint64_t b_start, uint64_t b_end) {
    uint64_t start = a_start > b_start ? a_start : b_start, end = a_end < b_end ? a_end : b_end;
    return end > start ? (double)(end - start) / (double)(b_end - b_start) : 0;
}

// The share of a buffer's lines that earlier work has left. A piece of work uses its buffers side
// by side, so all of them count as having followed each other, and half of what is new now.
static double find_warmth(const L2 *l2, const Card *card, const BufferTraffic *buffer,
                          double new_bytes) {
    double warmth = 0, followed = new_bytes / 2;
    for (size_t i = l2->ranges.count, counted = i; i-- > 0;) {
        const L2Range *range = &l2->ranges.items[i];
        for (; counted && l2->ranges.items[counted - 1].work >= range->work; counted--)
            followed += l2->ranges.items[counted - 1].bytes;
        const SampledRange *wanted = &buffer->range;
        double covered = overlap(range->start, range->end, wanted->start, wanted->end);
        double left = range->bytes * overlap(wanted->start, wanted->end, range->start, range->end);
        if (covered > 0)
            warmth += fmin(covered, left / buffer->footprint) * l2_share_kept(card, followed);
    }
    return fmin(warmth, 1);
}

// The oldest range goes too, if there are many.
void l2_forget(L2 *l2, uint64_t start, uint64_t end) {
    size_t kept = 0;
    LIST_FOR_EACH (range, &l2->ranges) {
        L2Range rest = *range;
        double share = 1 - overlap(start, end, rest.start, rest.end);
        rest.bytes *= share;
        if (share < 1 && start <= rest.start)
            rest.start = end;
        else if (share < 1 && end >= rest.end)
            rest.end = start;
        if (share > 0 && (l2->ranges.count < MAX_RANGES || range != l2->ranges.items))
            l2->ranges.items[kept++] = rest;
    }
    l2->ranges.count = kept;
}

// The share of a buffer's reuses that come within so much of the launch.
static double share_soon(const BufferTraffic *buffer, double window) {
    double step = fmin(-log2(window), REUSE_STEPS - 2), part = step - floor(step);
    if (window >= 1 || !buffer->reuses[0])
        return 1;
    return (buffer->reuses[(int)step] * (1 - part) + buffer->reuses[(int)step + 1] * part) /
           buffer->reuses[0];
}

static bool is_scattered(const BufferTraffic *buffer) {
    return buffer->far_flung > fmax(buffer->reads.lines, buffer->writes.lines) / 2;
}

// Each is used so many times, and those uses that come soon enough share one trip to DRAM.
static double trips(double uses, double distinct, double soon) {
    return uses > 0 ? uses / (1 + (uses / distinct - 1) * soon) : 0;
}

// What goes on to DRAM if lines stay for `window` of the launch. Of the share that is `staying`,
// from before or until afterwards, one trip is saved. Scattered uses come at random: one misses if
// no other came within the window, and then moves no more than it needs.
static BufferFlow pass_on(const BufferTraffic *buffer, BufferFlow flow, double window,
                          double staying) {
    if (flow.bytes == 0)
        return flow;
    if (is_scattered(buffer) && window < 1) {
        double first = flow.distinct_bytes / flow.bytes;
        double misses = (1 - staying) * fmax(first, exp(-window / first));
        return (BufferFlow){.bytes = misses * flow.bytes, .lines = misses * flow.lines};
    }
    double soon = share_soon(buffer, window);
    return (BufferFlow){
        .bytes = trips(flow.bytes, flow.distinct_bytes, soon) - staying * flow.distinct_bytes,
        .lines = trips(flow.lines, flow.distinct_lines, soon) - staying * flow.distinct_lines};
}

// The bytes of a buffer that are used within so much of the launch.
static double used_within(const BufferTraffic *buffer, double window) {
    const BufferFlow *flow =
        buffer->reads.bytes > buffer->writes.bytes ? &buffer->reads : &buffer->writes;
    if (flow->bytes == 0)
        return 0;
    if (is_scattered(buffer))
        return buffer->footprint * (1 - exp(-window * flow->bytes / flow->distinct_bytes));
    double sweeps =
        trips(flow->lines, flow->distinct_lines, share_soon(buffer, window)) / flow->distinct_lines;
    return buffer->footprint * fmin(1, window * sweeps);
}

// A line stays for the part of the launch that uses a cacheful.
static double find_window(const Card *card, const BufferTraffic *buffers, size_t count) {
    double low = 0, high = 1;
    for (int step = 0; step < REUSE_STEPS; step++) {
        double window = (low + high) / 2, used = 0;
        for (size_t i = 0; i < count; i++)
            used += used_within(&buffers[i], window);
        *(used < card->l2_keeps_scattered_bytes ? &low : &high) = window;
    }
    return high;
}

static DramTraffic find_dram_traffic(const BufferTraffic *buffer, double window, double warmth,
                                     double kept) {
    BufferFlow reads = pass_on(buffer, buffer->reads, window, warmth);
    BufferFlow writes = pass_on(buffer, buffer->writes, window, kept);
    DramTraffic dram = {reads.bytes, writes.bytes, reads.lines, writes.lines,
                        .read_misses = reads.bytes > 0 ? reads.bytes / buffer->reads.bytes : 0};
    // A sector that leaves only partly written has to be completed from DRAM.
    double partial = partial_share(buffer->stored_bytes, dram.written_bytes);
    dram.read_bytes = fmax(dram.read_bytes, partial * dram.written_bytes);
    dram.read_lines = fmax(dram.read_lines, partial * dram.written_lines);
    dram.scattered_read_lines = is_scattered(buffer) ? dram.read_lines : 0;
    dram.scattered_written_lines = is_scattered(buffer) ? dram.written_lines : 0;
    return dram;
}

void l2_pass(L2 *l2, const Card *card, const BufferTraffic *buffers, size_t count,
             DramTraffic *dram) {
    double footprint = 0, new_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        footprint += buffers[i].footprint;
        new_bytes += buffers[i].footprint * (1 - find_warmth(l2, card, &buffers[i], 0));
    }
    double kept = l2_share_kept(card, footprint);
    double window = kept < 1 ? kept + (1 - kept) * find_window(card, buffers, count) : 1;
    for (size_t i = 0; i < count; i++)
        dram[i] = find_dram_traffic(&buffers[i], window,
                                    find_warmth(l2, card, &buffers[i], new_bytes), kept);
    l2->work++;
    for (const BufferTraffic *buffer = buffers; buffer < buffers + count; buffer++) {
        l2_forget(l2, buffer->range.start, buffer->range.end);
        if (buffer->footprint > 0)
            LIST_PUSH(&l2->ranges, (L2Range){buffer->range.start, buffer->range.end,
                                             buffer->footprint, l2->work});
    }
}

BufferTraffic l2_stream(uint64_t address, uint64_t bytes, bool is_written) {
    double size = (double)bytes;
    BufferTraffic buffer = {.range = {.start = address, .end = address + bytes},
                            .stored_bytes = size,
                            .footprint = size};
    *(is_written ? &buffer.writes : &buffer.reads) =
        (BufferFlow){size, size / CACHE_LINE, size, size / CACHE_LINE};
    return buffer;
}

void dram_traffic_add(DramTraffic *total, const DramTraffic *more) {
    total->read_bytes += more->read_bytes;
    total->read_lines += more->read_lines;
    total->written_bytes += more->written_bytes;
    total->written_lines += more->written_lines;
    total->scattered_read_lines += more->scattered_read_lines;
    total->scattered_written_lines += more->scattered_written_lines;
}

void l2_free(L2 *l2) {
    LIST_FREE(&l2->ranges);
}
