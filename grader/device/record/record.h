// The record of one call: all that crossed between the host and the device, and how values flowed
// in between. It answers where a value came from, and what it went into.
//
// The host's code runs natively and cannot be followed. What it does with a value shows only by
// experiment, so a record can also disturb what the device gives back.
#pragma once

#include "device/sim.h"

typedef struct Record Record;

typedef enum {
    CROSSING_UPLOAD,     // a copy, or managed or pinned memory as a launch finds it
    CROSSING_PARAMETERS, // of a launch
    CROSSING_RETURN,     // a copy, or managed or pinned memory as a launch leaves it
} CrossingKind;

// The host's side of a crossing.
typedef struct {
    uint32_t site;   // the caller's name for the line that did it
    int argument;    // the entry point's array that it lies in, or -1
    uint64_t offset; // in that array
    bool is_copy;    // else the host reaches the memory itself
} HostSide;

// Bytes that went one way. All crossings' bytes lie one after another, and a position among them
// names a byte.
typedef struct {
    CrossingKind kind;
    size_t position, size;
    HostSide host;
} Crossing;

typedef enum {
    DISTURB_NOTHING,
    DISTURB_SCRAMBLE, // every returned byte changes
    DISTURB_CHOSEN,   // those do that are marked in `chosen`
    DISTURB_REPLACE,  // the host gets what the device returned in the `other` call
    DISTURB_ONE_BYTE, // one bit of the returned byte at `position`
} DisturbanceKind;

// One byte of an array. Records of the same call number their arrays' places alike.
typedef struct {
    uint32_t first_place;
    uint64_t offset;
} SoughtByte;

// Only the host sees a disturbance. Kernels go on with the true values.
typedef struct {
    bool follows_values; // else only the crossings are kept
    DisturbanceKind disturbance;
    size_t position;
    const Record *other;
    const uint8_t *chosen;
    size_t chosen_size;
    bool keeps_details; // names, lines and operands too, for lineage.h
    // With details: the reads, or else the stores, of which absences.h is to list the skipped ones.
    const SoughtByte *sought;
    size_t sought_count;
    bool seeks_stores;
    const SoughtByte *goal; // may be NULL; see Skip.reaches_goal
} RecordOptions;

// Past these, a record stops following values, and then stops keeping crossings.
enum { RECORD_MOST_STEPS = 4 << 20, RECORD_MOST_BYTES = 64 << 20 };

Record *record_new(RecordOptions options);
void record_free(Record *record);

// ---- Making one. Launches are added by SimLaunch.record. The bytes have just been moved. ----

void record_upload(Record *record, SimBuffer *to, uint64_t offset, uint64_t size, HostSide host);
// It may disturb `delivered`.
void record_download(Record *record, SimBuffer *from, uint64_t offset, uint64_t size,
                     uint8_t *delivered, HostSide host);
void record_copy(Record *record, SimBuffer *to, uint64_t to_offset, SimBuffer *from,
                 uint64_t from_offset, uint64_t size, uint32_t site);
void record_fill(Record *record, SimBuffer *to, uint64_t offset, uint64_t size, uint32_t site);

// ---- Reading one ----

typedef struct {
    LIST(Crossing) list;
    Text bytes; // undisturbed
    bool is_truncated;
} Crossings;

const Crossings *record_crossings(const Record *record);
// The one that holds the position.
const Crossing *crossings_at(const Crossings *crossings, size_t position);
// Whether the two tracing functions may be used.
bool record_has_flow(const Record *record);

// Marks are a byte of these flags for each position.
enum {
    MARK_REACHED = 1,
    // An uploaded byte that the host made from returned ones, so tracing goes on through them all.
    MARK_RELAYED = 2,
    // From record_trace_forward, on the first byte of a value that a kernel stored: its width.
    MARK_WIDTH_SHIFT = 4,
};

typedef enum {
    FOLLOW_COPIES,  // values that are only moved
    FOLLOW_DATA,    // and those that are computed from them, or fetched by them as an index
    FOLLOW_CONTROL, // and all that a thread does after they have decided a condition
} Following;

// Gives `flag` to each step that a trace reaches, for record_replay. 0 gives none.
typedef struct {
    Following following;
    uint8_t flag;
} Tracing;

// From the returned bytes that are MARK_REACHED to the uploaded bytes that went into them.
void record_trace_back(Record *record, uint8_t *marks, Tracing tracing);
// From the uploaded bytes that are MARK_REACHED to the returned bytes that they went into. It
// follows no control.
void record_trace_forward(Record *record, uint8_t *marks, Tracing tracing);

void record_clear_flags(Record *record, uint8_t flags);

// A part of one warp's instruction.
typedef struct {
    size_t launch; // among the call's
    uint64_t block;
    uint32_t first_thread, lanes;
    SimLineCounters counters; // what it adds to its line's
} RecordedStep;

// Which steps to count: those of warps that have an access with all of `of_warps`, and of their
// accesses, shuffles and tensor products, only those with all of `of_accesses` and none of
// `but_for`.
typedef struct {
    uint8_t of_warps, of_accesses, but_for;
} StepFilter;

// Visits the steps that a counter counts, in their order. Returns those warps' instructions.
uint64_t record_replay(const Record *record, StepFilter filter,
                       void (*visit)(void *context, const RecordedStep *step), void *context);
