// A record's lifetime, and what the host's copies add to it.
#include "base/random.h"
#include "device/device.h"
#include "device/record/tape.h"

#include <stdatomic.h>

enum { MOST_PATTERNS = 1 << 18 };

Record *record_new(RecordOptions options) {
    static atomic_uint_fast64_t records;
    Record *record = xcalloc(1, sizeof *record);
    record->options = options;
    record->number = ++records;
    record->is_taping = options.follows_values;
    LIST_PUSH(&record->patterns, (LanePattern){0});
    return record;
}

void tape_abandon(Record *record) {
    record->is_taping = false;
    LIST_FREE(&record->steps);
    LIST_FREE(&record->details.steps);
}

void record_free(Record *record) {
    if (!record)
        return;
    tape_abandon(record);
    LIST_FREE(&record->crossings.list);
    text_free(&record->crossings.bytes);
    LIST_FREE(&record->patterns);
    LIST_FREE(&record->transfers);
    LIST_FREE(&record->warps);
    LIST_FREE(&record->lines);
    LIST_FREE(&record->cells_per_seat);
    mirrors_free(record);
    details_free(&record->details);
    LIST_FREE(&record->detours.skips);
    map_free(&record->detours.joins);
    map_free(&record->extra_cells);
    free(record);
}

const Crossings *record_crossings(const Record *record) {
    return &record->crossings;
}

bool record_has_flow(const Record *record) {
    return record->is_taping;
}

// ---- The tape ----

Place tape_new_places(Record *record, uint64_t size) {
    Place first = (Place)record->place_count;
    record->place_count += size;
    if (record->place_count > INT32_MAX)
        tape_abandon(record);
    return first;
}

Place tape_place_of(Record *record, Region *region) {
    if (region->record_number != record->number) {
        region->record_number = record->number;
        region->record_place = tape_new_places(record, region->size);
        if (record->options.keeps_details)
            LIST_PUSH(&record->details.arrays,
                      (RecordedArray){.first_place = region->record_place,
                                      .size = region->size,
                                      .is_shared = region->kind == REGION_SHARED});
    }
    return region->record_place;
}

uint32_t tape_pattern(Record *record, const int32_t offsets[WARP_SIZE]) {
    uint32_t hash = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
        hash += (uint32_t)offsets[lane] * (2 * lane * 0x3779b1u + 0x9e3779b1u);
    uint32_t *cached =
        &record->pattern_cache[(hash ^ hash >> 13 ^ hash >> 22) % PATTERN_CACHE_SIZE];
    if (memcmp(record->patterns.items[*cached].offsets, offsets, sizeof(LanePattern)) == 0)
        return *cached;
    if (record->patterns.count == MOST_PATTERNS) {
        tape_abandon(record);
        return PATTERN_UNIFORM;
    }
    LIST_PUSH(&record->patterns, *(const LanePattern *)offsets);
    return *cached = (uint32_t)record->patterns.count - 1;
}

void tape_transfer(Record *record, PlaceTransfer transfer) {
    if (!record->is_taping)
        return;
    record->idle_since = 0;
    tape_push(record, (TapeStep){.kind = STEP_TRANSFER, .to = (LaneCell)record->transfers.count});
    LIST_PUSH(&record->transfers, transfer);
}

// ---- Crossings ----

size_t tape_cross(Record *record, CrossingKind kind, const uint8_t *bytes, size_t size,
                  HostSide host) {
    Crossings *crossings = &record->crossings;
    size_t position = crossings->bytes.length;
    crossings->is_truncated |= position + size > RECORD_MOST_BYTES;
    if (crossings->is_truncated) {
        tape_abandon(record);
        return position;
    }
    LIST_PUSH(&crossings->list, (Crossing){kind, position, size, host});
    text_append_bytes(&crossings->bytes, (const char *)bytes, size);
    return position;
}

const Crossing *crossings_at(const Crossings *crossings, size_t position) {
    size_t low = 0, high = crossings->list.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(crossings->list.items[middle].position <= position ? &low : &high) = middle;
    }
    return &crossings->list.items[low];
}

static uint8_t scramble(size_t position, uint8_t byte) {
    uint64_t random = position;
    return byte ^ (uint8_t)(1 + random_next(&random) % UINT8_MAX);
}

uint8_t tape_disturb(const Record *record, size_t position, uint8_t byte) {
    enum { ONE_BIT = 0x10 };
    switch (record->options.disturbance) {
    case DISTURB_SCRAMBLE:
        return scramble(position, byte);
    case DISTURB_CHOSEN:
        return position < record->options.chosen_size && record->options.chosen[position]
                   ? scramble(position, byte)
                   : byte;
    case DISTURB_REPLACE:
        return position < record->options.other->crossings.bytes.length
                   ? (uint8_t)record->options.other->crossings.bytes.data[position]
                   : byte;
    case DISTURB_ONE_BYTE:
        return position == record->options.position ? byte ^ ONE_BIT : byte;
    case DISTURB_NOTHING:
        break;
    }
    return byte;
}

static Place place_in(Record *record, SimBuffer *buffer, uint64_t offset) {
    return tape_place_of(record, &((Buffer *)buffer)->region) + (Place)offset;
}

void record_upload(Record *record, SimBuffer *to, uint64_t offset, uint64_t size, HostSide host) {
    size_t position = tape_cross(record, CROSSING_UPLOAD, to->bytes + offset, size, host);
    tape_transfer(record, (PlaceTransfer){TRANSFER_IN, place_in(record, to, offset), position, size,
                                          host.site});
}

void record_download(Record *record, SimBuffer *from, uint64_t offset, uint64_t size,
                     uint8_t *delivered, HostSide host) {
    size_t position = tape_cross(record, CROSSING_RETURN, delivered, size, host);
    tape_transfer(record, (PlaceTransfer){TRANSFER_OUT, place_in(record, from, offset), position,
                                          size, host.site});
    for (size_t i = 0; record->options.disturbance && i < size; i++)
        delivered[i] = tape_disturb(record, position + i, delivered[i]);
}

void record_copy(Record *record, SimBuffer *to, uint64_t to_offset, SimBuffer *from,
                 uint64_t from_offset, uint64_t size, uint32_t site) {
    Place source = place_in(record, from, from_offset);
    tape_transfer(record, (PlaceTransfer){TRANSFER_COPY, place_in(record, to, to_offset), source,
                                          size, site});
}

void record_fill(Record *record, SimBuffer *to, uint64_t offset, uint64_t size, uint32_t site) {
    uint32_t word = 0; // a fill repeats itself after at most so many bytes
    for (size_t i = 0; size && i < sizeof word; i++)
        word |= (uint32_t)to->bytes[offset + i % size] << 8 * i;
    tape_transfer(record,
                  (PlaceTransfer){TRANSFER_FILL, place_in(record, to, offset), word, size, site});
}
