// What a record says about a store that was not made, or an input that did not arrive. Like
// lineage.h, all of it needs details and flow, and borrows from the record.
#pragma once

#include "device/record/lineage.h"

// ---- Accesses: accesses.c ----

typedef struct {
    RecordedThread by;
    const SourcePlace *place;
    uint64_t offset;
    uint32_t bytes;
} RecordedAccess;

typedef LIST(RecordedAccess) RecordedAccesses;

enum { RECORD_MOST_LISTED = 1 << 20 };

// Kernels' accesses to it, in their order, up to that limit.
RecordedAccesses record_stores_to(const Record *record, const RecordedArray *array);
RecordedAccesses record_reads_of(const Record *record, const RecordedArray *array);
// Whether any thread read it, or the code of a launched kernel could have.
bool record_may_read(const Record *record, const RecordedArray *array);
// Whether the code of a launched kernel has a store that could go there.
bool record_may_store(const Record *record, const RecordedArray *array);

// ---- Conditions: conditions.c ----

// One side of a comparison. At most one of the first two says what it is.
typedef struct {
    const char *built_in; // "threadIdx.x"
    ArrayPart part;       // an element or a parameter, as it was read
    bool is_constant;     // which the compiler may have changed
    double value, addend; // the second is a constant that was added to the `part`
} Compared;

// Why a thread went one way at a branch or a ?:.
typedef struct {
    const SourcePlace *place; // may be NULL
    // What it would have taken to go the other way, such as "<". NULL unless one comparison
    // decided.
    const char *relation;
    Compared sides[2];
    uint32_t comparison; // the same number each time that a launch makes it
    bool is_real;
    bool has_several_reasons; // each of which would have kept it from the other way by itself
} Condition;

// `step` is that of a branch, or of the side of a ?: that was chosen.
Condition record_condition(const Record *record, size_t step, RecordedThread thread);

// ---- Accesses that a branch skipped: detours.c ----

typedef enum { SKIP_TO_SOUGHT, SKIP_INSIDE, SKIP_OUTSIDE, SKIP_UNKNOWN } SkipTarget;

// An access to one of the arrays in RecordOptions.sought that a thread would have made, had it gone
// the other way at one branch.
typedef struct {
    RecordedThread by;
    size_t step;     // of the branch
    size_t time;     // that step in a record that seeks nothing
    uint32_t branch; // the same number for each time that a launch comes to it
    int line;        // of the access
    size_t sought;   // an index in the options
    SkipTarget target;
    uint64_t offset; // unless it is outside or unknown
    bool ends_loop;  // else it jumps over the access
    bool skips_loop;
    bool reaches_goal; // the thread would also have stored to RecordOptions.goal
} Skip;

typedef LIST(Skip) Skips;

// In their order, up to a limit.
const Skips *record_skips(const Record *record);

// ---- What became of a value: fates.c ----

// A time for which it lay in memory, or something that was computed from it did.
typedef struct {
    ArrayPart part;
    size_t step;
    const SourcePlace *place; // of the store; NULL for the host's copy
    RecordedThread by;
    bool has_value, is_read;
    bool is_read_back; // by the thread that stored it
    uint64_t value;
    size_t ended; // the step that put something else there, or 0
    // If that owes nothing to it: a thread's store, or the host's line.
    const SourcePlace *ended_at;
    RecordedThread ended_by;
    uint32_t ended_site;
} Stay;

// A step that had it as an operand and kept nothing of it: a product with 0, or a ?:.
typedef struct {
    size_t step;
    RecordedThread by;
} Drop;

typedef struct {
    LIST(Stay) stays; // in their order, up to a limit. The first is where the host sent it.
    LIST(Drop) drops;
    LIST(size_t) returned;      // positions among the crossings
    const SourcePlace *read_at; // NULL if no thread read it
    RecordedThread reader;
    RecordedThread last_by;
    const SourcePlace *last_at; // the last line that worked with it
    bool ends_in_store;         // which then is the last stay
    bool is_read_later;         // than `thread`'s launch, after which only `returned` is filled in
    bool is_replaced;           // that line's next round put another value in its register
} Fate;

// Of several reads, a fate has one on `line`, and then one by `thread` or else its block.
typedef struct {
    size_t position, size; // of uploaded bytes
    Following following;
    int line;
    RecordedThread thread; // with a launch of SIZE_MAX for none
} FateQuestion;

Fate record_fate(Record *record, FateQuestion question);
void fate_free(Fate *fate);

// The first store of this value that nothing then read or copied, or else the first at all. Those
// to shared memory and to `apart_from` do not count. It has no place if there is none.
Stay record_find_value(const Record *record, const RecordedArray *apart_from, uint64_t value);
