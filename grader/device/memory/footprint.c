#include "device/memory/footprint.h"

#include "device/memory/pages.h"

// Bounds move in steps of this, so that host threads seldom contend for them.
enum { BOUND_STEP = 1 << 16 };

void footprint_start(Buffer *buffer) {
    for (size_t i = 0; i < COUNT_OF(buffer->touches); i++) {
        uint8_t *bits = buffer->touches[i].bits;
        buffer->touches[i] =
            (Touch){bits ? bits : pages_alloc(bits_plane_bytes(buffer->public.size)), UINT64_MAX, 0,
                    UINT64_MAX};
    }
    buffer->region.has_footprint = true;
}

static void move_bound(uint64_t *bound, uint64_t value, bool downwards) {
    uint64_t seen = __atomic_load_n(bound, __ATOMIC_RELAXED);
    while (
        (downwards ? value < seen : value > seen) &&
        !__atomic_compare_exchange_n(bound, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static void mark(Touch *touch, uint64_t start, uint64_t end) {
    if (bits_find(touch->bits, start, end, false) < end)
        bits_fill(touch->bits, start, end, true);
}

void footprint_add(const Op *op, const Access *access, SimAccessKind kind) {
    Touch *touch = &access->region->buffer->touches[kind];
    const Shape *shape = access->shape;
    uint64_t start = access->base + shape->start, end = access->base + shape->end;
    move_bound(&touch->start, start / BOUND_STEP * BOUND_STEP, true);
    move_bound(&touch->end, (end / BOUND_STEP + 1) * BOUND_STEP, false);
    move_bound(&touch->site, op->site, true);
    if (shape->is_dense) {
        mark(touch, start, end);
        return;
    }
    for (uint32_t first = 0; first < WARP_SIZE; first += OCTET_LANES) {
        uint8_t pattern = shape->patterns[first / OCTET_LANES];
        uint32_t lanes = pattern == OCTET_SCATTERED ? 0xff : 1;
        uint32_t bytes = shape->bytes * (pattern == OCTET_CONSECUTIVE ? OCTET_LANES : 1);
        FOR_EACH_LANE (lane, shape->lanes & lanes << first) {
            uint64_t offset = access->base + shape->offsets[lane];
            if (bytes > 32 || bits_get(touch->bits, offset, bytes) != (1ull << bytes) - 1)
                mark(touch, offset, offset + bytes);
        }
    }
}

static SimTouch take(Touch *touch, uint64_t size, const Program *program) {
    if (touch->start >= touch->end)
        return (SimTouch){0};
    uint64_t end = touch->end < size ? touch->end : size;
    uint64_t start = bits_find(touch->bits, touch->start, end, true);
    while (end - start > 32 && !bits_get(touch->bits, end - 32, 32))
        end -= 32;
    while (!bits_get(touch->bits, end - 1, 1))
        end--;
    size_t length = (end + 7) / 8 - start / 8;
    uint8_t *bits = memcpy(xmalloc(length), touch->bits + start / 8, length);
    memset(touch->bits + start / 8, 0, length);
    return (SimTouch){start, end, bits, program->sites.items[touch->site].place};
}

void footprint_finish(Buffer *buffer, const Program *program, SimOutcome *outcome) {
    if (!buffer->region.has_footprint)
        return;
    buffer->region.has_footprint = false;
    uint64_t size = buffer->public.size;
    SimFootprint footprint = {&buffer->public, take(&buffer->touches[SIM_READ], size, program),
                              take(&buffer->touches[SIM_WRITE], size, program),
                              take(&buffer->touches[SIM_ATOMIC], size, program)};
    if (outcome && (footprint.read.bits || footprint.written.bits || footprint.atomic.bits))
        LIST_PUSH(&outcome->footprints, footprint);
    else
        footprint_free(&footprint);
}

void footprint_free(SimFootprint *footprint) {
    free(footprint->read.bits);
    free(footprint->written.bits);
    free(footprint->atomic.bits);
}
