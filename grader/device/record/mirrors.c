// Managed and pinned memory. The host reads and writes it without a call, so all of such a buffer
// crosses when a launch first uses it, and crosses back when the launch ends.
#include "device/record/tape.h"

enum { WORD = 4 };

static Mirror *find_mirror(Record *record, Region *region) {
    Place place = tape_place_of(record, region);
    LIST_FOR_EACH (mirror, &record->mirrors)
        if (mirror->region == region && mirror->place == place)
            return mirror;
    LIST_PUSH(&record->mirrors,
              (Mirror){.region = region, .place = place, .is_stored = xcalloc(region->size, 1)});
    return LIST_LAST(&record->mirrors);
}

// By words, since a new value often shares a byte with the old one.
static bool host_has_written(const Mirror *mirror, uint64_t word) {
    uint64_t left = mirror->region->size - word;
    return !mirror->shown || memcmp(mirror->region->bytes + word, mirror->shown + word,
                                    left < WORD ? left : WORD) != 0;
}

Mirror *mirror_open(Record *record, Region *region) {
    Mirror *mirror = find_mirror(record, region);
    if (mirror->is_open)
        return mirror;
    mirror->is_open = true;
    size_t position = tape_cross(record, CROSSING_UPLOAD, region->bytes, region->size,
                                 (HostSide){.site = record->site, .argument = -1});
    for (uint64_t start = 0, end; start < region->size; start = end) {
        bool is_new = host_has_written(mirror, start);
        for (end = start + WORD; end < region->size && host_has_written(mirror, end) == is_new;)
            end += WORD;
        size_t size = (end < region->size ? end : region->size) - start;
        if (is_new) {
            tape_transfer(record, (PlaceTransfer){TRANSFER_IN, mirror->place + (Place)start,
                                                  position + start, size, record->site});
            memset(mirror->is_stored + start, 0, size);
        } else {
            memcpy(region->bytes + start, mirror->truth + start, size);
        }
    }
    return mirror;
}

static void close_mirror(Record *record, Mirror *mirror) {
    uint8_t *bytes = mirror->region->bytes;
    size_t size = mirror->region->size;
    mirror->is_open = false;
    mirror->truth = memcpy(xrealloc(mirror->truth, size), bytes, size);
    if (memchr(mirror->is_stored, true, size)) {
        size_t position = tape_cross(record, CROSSING_RETURN, bytes, size,
                                     (HostSide){.site = record->site, .argument = -1});
        tape_transfer(record,
                      (PlaceTransfer){TRANSFER_OUT, mirror->place, position, size, record->site});
        // What another call's kernels stored, this one's may have left alone.
        DisturbanceKind kind = record->options.disturbance;
        for (size_t i = 0; kind && i < size; i++)
            if (mirror->is_stored[i] || kind == DISTURB_REPLACE)
                bytes[i] = tape_disturb(record, position + i, bytes[i]);
    }
    mirror->shown = memcpy(xrealloc(mirror->shown, size), bytes, size);
}

void mirrors_close(Record *record) {
    LIST_FOR_EACH (mirror, &record->mirrors)
        if (mirror->is_open)
            close_mirror(record, mirror);
}

void mirrors_free(Record *record) {
    LIST_FOR_EACH (mirror, &record->mirrors) {
        free(mirror->truth);
        free(mirror->shown);
        free(mirror->is_stored);
    }
    LIST_FREE(&record->mirrors);
}
