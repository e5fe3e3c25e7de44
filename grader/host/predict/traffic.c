#include "host/predict/traffic.h"

#include <math.h>
#include <string.h>

// A warp issues several accesses before it waits for the first.
enum { BURST = 4 };

// What is known of a line of global memory. Sets of its sectors have a bit for each.
typedef struct {
    uint8_t in_l1, read, written;
    uint32_t block;         // the last to bring it to L2, from 1
    uint64_t used_at;       // by Replay.fills
    uint64_t fetched_in;    // a round
    const void *fetched_by; // a warp
    double time;            // of its last visit to L2
} Line;

typedef struct {
    const SampledShape *shape;
    uint32_t alignment;
    WarpPattern pattern;
} KnownPattern;

typedef struct {
    const Sample *sample;
    const Card *card;
    Traffic traffic;
    bool *skips_l1;         // by operation
    KnownPattern *patterns; // the latest two of each operation
    Map line_at, buffer_at; // 1 + the index
    LIST(Line) lines;
    AtomicQueues queues;
    // A line stays in L1 until as many others have come in as it holds.
    uint64_t fills, l1_lines;
    bool has_locals;

    uint64_t round;
    double time; // from 0 to 1 over the launch
    uint32_t block, seat;
    const void *warp;
} Replay;

static int count_bits(unsigned bits) {
    return __builtin_popcount(bits);
}

// DRAM is read two sectors at a time.
static unsigned whole_bursts(unsigned sectors) {
    return ((sectors | sectors >> 1) & 5) * 3;
}

static Line *line_of(Replay *replay, const SampledAccess *access, const PatternLine *part) {
    uint64_t *index =
        map_slot(&replay->line_at, access->address / CACHE_LINE + (uint64_t)part->line);
    if (!*index) {
        LIST_PUSH(&replay->lines, (Line){0});
        *index = replay->lines.count;
    }
    return &replay->lines.items[*index - 1];
}

static const WarpPattern *pattern_of(Replay *replay, const SampledBlock *block,
                                     const SampledAccess *access) {
    KnownPattern *known = &replay->patterns[2 * access->op + (access->space == SPACE_SHARED)];
    const SampledShape *shape = &block->shapes.items[access->shape];
    uint32_t alignment = access->address % (access->space == SPACE_SHARED ? 4 : CACHE_LINE);
    if (known->shape != shape || known->alignment != alignment)
        warp_pattern_find(shape, alignment, access->bytes, &known->pattern);
    known->shape = shape;
    known->alignment = alignment;
    return &known->pattern;
}

// ---- One access. Its `weight` is how many of the launch's it stands for. ----

// Two sampled blocks that meet at a line stand for many more that do.
static void note_reuse(Replay *replay, BufferTraffic *buffer, Line *line, double weight) {
    double later = fabs(replay->time - line->time);
    if (line->block != replay->block)
        weight *= replay->sample->scale;
    for (int step = 0; line->block && step < REUSE_STEPS && later <= 1.0 / (1 << step); step++)
        buffer->reuses[step] += weight;
    line->block = replay->block;
    line->time = replay->time;
}

static void add_flow(BufferFlow *flow, uint8_t *seen, unsigned sectors, double weight) {
    flow->bytes += weight * count_bits(sectors) * SECTOR;
    flow->distinct_bytes += weight * count_bits(sectors & ~*seen) * SECTOR;
    flow->lines += weight;
    flow->distinct_lines += *seen ? 0 : weight;
    *seen |= sectors;
}

static void visit_l2(Replay *replay, OpTraffic *op, SimAccessKind kind, Line *line,
                     unsigned sectors, double weight) {
    BufferTraffic *buffer = &replay->traffic.buffers.items[op->buffer];
    op->lines[kind] += weight;
    op->sectors[kind] += weight * count_bits(sectors);
    buffer->footprint += line->block ? 0 : weight * CACHE_LINE;
    note_reuse(replay, buffer, line, weight);
    if (kind != SIM_WRITE)
        add_flow(&buffer->reads, &line->read, whole_bursts(sectors), weight);
    if (kind != SIM_READ)
        add_flow(&buffer->writes, &line->written, sectors, weight);
}

// Returns the sectors that it lacked, and now has.
static unsigned visit_l1(Replay *replay, Line *line, unsigned sectors) {
    if (!line->in_l1 || replay->fills - line->used_at >= replay->l1_lines) {
        line->in_l1 = 0;
        replay->fills++;
    }
    unsigned missing = sectors & ~line->in_l1;
    line->in_l1 |= sectors;
    line->used_at = replay->fills;
    if (missing) {
        line->fetched_in = replay->round;
        line->fetched_by = replay->warp;
    }
    return missing;
}

// Stores and atomics go through to L2.
static void access_global(Replay *replay, OpTraffic *op, const SampledAccess *access,
                          const WarpPattern *pattern, double weight) {
    bool is_cached = access->kind == SIM_READ && !replay->skips_l1[access->op], waits = false;
    BufferTraffic *buffer = &replay->traffic.buffers.items[op->buffer];
    uint64_t reach =
        (uint64_t)(pattern->lines[pattern->line_count - 1].line - pattern->lines[0].line) *
        CACHE_LINE;
    bool is_far_flung = reach > (buffer->range.end - buffer->range.start) / 4;
    for (const PatternLine *part = pattern->lines; part < pattern->lines + pattern->line_count;
         part++) {
        Line *line = line_of(replay, access, part);
        unsigned sectors = is_cached ? visit_l1(replay, line, part->sectors) : part->sectors;
        waits |= sectors || (line->fetched_in == replay->round && line->fetched_by != replay->warp);
        if (sectors)
            visit_l2(replay, op, access->kind, line, sectors, weight);
        buffer->far_flung += sectors && is_far_flung ? weight : 0;
        if (access->kind == SIM_ATOMIC)
            queues_join(&replay->queues, replay->block - 1, access, part, weight);
    }
    op->misses += waits * weight;
    op->l1_cycles += weight * fmax(pattern->passes * replay->card->shared_pass_cycles,
                                   pattern->line_count * replay->card->l1_line_cycles);
    if (access->kind != SIM_READ)
        buffer->stored_bytes += weight * pattern->addresses * access->bytes;
}

// A block has the local memory of the one that had its seat before. L1 keeps what is stored there,
// and also passes it on to L2, as every store since compute capability 7.0.
static void access_local(Replay *replay, OpTraffic *op, SampledAccess access,
                         const WarpPattern *pattern, double weight) {
    const SampledRange *range = &replay->traffic.buffers.items[op->buffer].range;
    uint64_t block_bytes = range->size / replay->sample->grid_blocks;
    access.address =
        range->buffer + replay->seat * block_bytes + (access.address - range->buffer) % block_bytes;
    for (int i = 0; access.kind == SIM_WRITE && i < pattern->line_count; i++)
        visit_l1(replay, line_of(replay, &access, &pattern->lines[i]), pattern->lines[i].sectors);
    op->is_local = true;
    uint32_t block = replay->block;
    replay->block = replay->seat + 1;
    access_global(replay, op, &access, pattern, weight);
    replay->block = block;
}

static void replay_access(Replay *replay, const SampledBlock *block, const SampledAccess *access) {
    if (access->space == SPACE_LOCAL && !replay->has_locals)
        return;
    const SampledOp *sampled = &replay->sample->ops[access->op];
    OpTraffic *op = &replay->traffic.ops[sampled->first_op];
    const WarpPattern *pattern = pattern_of(replay, block, access);
    double weight =
        replay->sample->scale * (double)sampled->requests / (double)sampled->kept_requests;
    if (access->space == SPACE_SHARED) {
        op->shared_requests += weight;
        op->shared_bytes += weight * pattern->lanes * access->bytes;
        op->shared_passes += weight * pattern->passes;
        op->shared_turns += weight * pattern->turns;
        op->shared_rivals += weight * pattern->rivals;
        op->shared_pairs += weight * pattern->is_paired;
        return;
    }
    op->requests += weight;
    op->bytes += weight * pattern->lanes * access->bytes;
    if (access->space == SPACE_CONSTANT) {
        op->constant_cycles += weight * pattern->addresses * replay->card->constant_address_cycles;
        return;
    }
    const uint64_t *index = map_find(&replay->buffer_at, block->ranges.items[access->range].buffer);
    if (!index || !replay->traffic.buffers.items)
        return;
    op->buffer = (uint32_t)*index - 1;
    if (access->space == SPACE_LOCAL)
        access_local(replay, op, *access, pattern, weight);
    else
        access_global(replay, op, access, pattern, weight);
}

// ---- The order of accesses ----

// Its warps take turns. It lasts from `start` for `length` of the launch.
static void replay_wave(Replay *replay, size_t first, size_t end, double start, double length) {
    const Sample *sample = replay->sample;
    size_t longest = 0;
    for (size_t i = first; i < end; i++)
        for (uint32_t w = 0; sample->blocks[i].warps && w < sample->warps_per_block; w++)
            if (sample->blocks[i].warps[w].count > longest)
                longest = sample->blocks[i].warps[w].count;
    for (size_t done = 0; done < longest; done += BURST) {
        replay->round++;
        replay->time = start + length * (double)done / (double)longest;
        for (size_t i = first; i < end; i++) {
            const SampledBlock *block = &sample->blocks[i];
            replay->block = (uint32_t)i + 1;
            replay->seat = (uint32_t)(i - first);
            for (uint32_t w = 0; block->warps && w < sample->warps_per_block; w++) {
                replay->warp = &block->warps[w];
                for (size_t k = done; k < done + BURST && k < block->warps[w].count; k++)
                    replay_access(replay, block, &block->warps[w].items[k]);
            }
        }
    }
}

// From a small grid the sample has several multiprocessors' blocks.
static void replay_blocks(Replay *replay, size_t resident) {
    const Sample *sample = replay->sample;
    size_t share = (sample->grid_blocks - 1) / (size_t)replay->card->limits.multiprocessors + 1;
    share = share < sample->block_count ? share : sample->block_count;
    for (size_t first = 0, count; share && first < sample->block_count; first += count) {
        size_t place = first % share;
        count = resident < share - place ? resident : share - place;
        count = count < sample->block_count - first ? count : sample->block_count - first;
        replay->fills += place ? 0 : replay->l1_lines;
        replay_wave(replay, first, first + count, (double)place / (double)share,
                    (double)count / (double)share);
    }
}

// ---- From the sample to the launch ----

// The other blocks reach a little further than the sampled ones.
static void find_buffers(Replay *replay) {
    const Sample *sample = replay->sample;
    Traffic *traffic = &replay->traffic;
    for (size_t i = 0; i < sample->block_count; i++) {
        LIST_FOR_EACH (range, &sample->blocks[i].ranges) {
            uint64_t *index = map_slot(&replay->buffer_at, range->buffer);
            if (!*index) {
                LIST_PUSH(&traffic->buffers, (BufferTraffic){.range = *range});
                *index = traffic->buffers.count;
            }
            SampledRange *all = &traffic->buffers.items[*index - 1].range;
            all->start = range->start < all->start ? range->start : all->start;
            all->end = range->end > all->end ? range->end : all->end;
        }
    }
    for (size_t i = 0; i < traffic->buffers.count && sample->block_count < sample->grid_blocks;
         i++) {
        SampledRange *range = &traffic->buffers.items[i].range;
        uint64_t margin = (range->end - range->start) / sample->block_count;
        uint64_t below = range->start - range->buffer,
                 above = range->buffer + range->size - range->end;
        range->start -= margin < below ? margin : below;
        range->end += margin < above ? margin : above;
    }
}

// What blocks that were not sampled share shows only in that a range has so many bytes.
static void limit_to_range(BufferTraffic *buffer) {
    double span = fmax((double)(buffer->range.end - buffer->range.start), CACHE_LINE);
    buffer->footprint = fmin(buffer->footprint, span);
    BufferFlow *flows[] = {&buffer->reads, &buffer->writes};
    for (size_t i = 0; i < COUNT_OF(flows); i++) {
        flows[i]->distinct_bytes = fmin(flows[i]->distinct_bytes, span);
        flows[i]->distinct_lines = fmin(flows[i]->distinct_lines, span / CACHE_LINE);
    }
}

static bool skips_l1(const char *opcode) {
    static const char *const signs[] = {".cg", ".cv", ".volatile", ".relaxed", ".acquire"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(opcode, signs[i]))
            return true;
    return false;
}

Traffic traffic_of(const Sample *sample, const Card *card, int resident, double l1_bytes,
                   bool has_locals) {
    Replay replay = {.sample = sample,
                     .card = card,
                     .queues = {.sample = sample, .card = card},
                     .traffic.ops = xcalloc(sample->op_count, sizeof(OpTraffic)),
                     .skips_l1 = xcalloc(sample->op_count, sizeof(bool)),
                     .patterns = xcalloc(2 * sample->op_count, sizeof(KnownPattern)),
                     .l1_lines = (uint64_t)(l1_bytes / CACHE_LINE),
                     .has_locals = has_locals};
    for (size_t i = 0; i < sample->op_count; i++)
        replay.skips_l1[i] = sample->ops[i].requests && skips_l1(sample->ops[i].opcode);
    find_buffers(&replay);
    replay_blocks(&replay, (size_t)resident);
    LIST_FOR_EACH (buffer, &replay.traffic.buffers)
        limit_to_range(buffer);
    AtomicWait atomics = queues_finish(&replay.queues, resident * card->limits.multiprocessors);
    replay.traffic.ops[atomics.op].atomics = atomics;
    free(replay.skips_l1), free(replay.patterns);
    map_free(&replay.line_at), map_free(&replay.buffer_at);
    LIST_FREE(&replay.lines);
    return replay.traffic;
}

void traffic_free(Traffic *traffic) {
    free(traffic->ops);
    LIST_FREE(&traffic->buffers);
}
