// A record's insides. Every instruction is lowered to a few kinds of step on lane masks, so a trace
// costs a few operations for each warp instruction and needs to know nothing of PTX.
//
// Values lie in cells and at places. A cell is private to each lane of a warp: a register, a word
// of the stack, or a value in transit. A place is a byte of any memory, all numbered in one range.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "device/memory/region.h"
#include "device/record/absences.h"

typedef uint32_t LaneCell; // 0 is none
typedef uint32_t Place;

enum { CELL_CONTROL = 1, CELL_CARRY, CELL_SENT, CELL_RECEIVED, CELL_FIRST_SLOT };

typedef enum {
    STEP_ASSIGN,   // cell `to` from the cells `from`
    STEP_LOAD,     // cell `to` from memory, by the address in the cell `access.address`
    STEP_STORE,    // memory from cell `to`, likewise
    STEP_SHUFFLE,  // CELL_RECEIVED from CELL_SENT of the lanes in `access.pattern`
    STEP_TEAM,     // CELL_RECEIVED from CELL_SENT of all the lanes
    STEP_GATHER,   // cell `to` from cell `access.address`, of the lanes in `access.pattern`'s masks
    STEP_WARP,     // the steps that follow are of the warp numbered `to`
    STEP_START,    // that warp starts
    STEP_TRANSFER, // by the host: the PlaceTransfer numbered `to`
} StepKind;

// What a step adds to the counters.
typedef enum {
    COUNTS_NOTHING,
    COUNTS_GLOBAL_LOAD, // these six: a space, plus a SimAccessKind
    COUNTS_SHARED_LOAD = COUNTS_GLOBAL_LOAD + 3,
    COUNTS_CONSTANT_LOAD = COUNTS_SHARED_LOAD + 3,
    COUNTS_FETCH,
    COUNTS_BRANCH, // `transactions` is 1 if it diverged
    COUNTS_BARRIER,
    COUNTS_SHUFFLE,
    COUNTS_PRODUCT, // of 2 to the power of `transactions` multiply-adds
} Counting;

typedef struct {
    uint32_t lanes;
    LaneCell to;
    union {
        LaneCell from[3];
        struct {
            LaneCell address;
            Place base;
            uint32_t pattern; // each lane's place is `base` plus its entry there
        } access;
    };
    uint32_t line; // among the record's
    uint8_t kind : 4;
    uint8_t following : 2; // the least Following that takes this step
    bool adds : 1;         // the target keeps what it held, too
    bool is_continued : 1; // a further element of the access before, whose bytes count with it
    uint8_t bytes : 4, counting : 4;
    uint8_t transactions, ideal_transactions;
    uint8_t flags;  // from traces
    bool is_zeroed; // a product, of which `from` has only the factor that is 0, and the addend
} TapeStep;

#define NO_PARAMETER (UINT64_C(1) << 63)

// The register that an operand is, if the simulator fills it.
typedef enum {
    FILLED_NOT,
    FILLED_CONSTANT,
    FILLED_THREAD_INDEX, // these four: plus the axis
    FILLED_BLOCK_INDEX = FILLED_THREAD_INDEX + 3,
    FILLED_BLOCK_SIZE = FILLED_BLOCK_INDEX + 3,
    FILLED_GRID_SIZE = FILLED_BLOCK_SIZE + 3,
} Filled;

// What a lineage needs to know of a step besides.
typedef struct {
    const char *opcode;
    uint32_t line;
    uint32_t values[3]; // of `from`, or of what is stored: 1 + where they start in `words`
    uint8_t are_wide, are_uniform; // a bit for each; else one value for each of its lanes
    uint8_t filled[2];
    LaneCell dropped; // the factor beside a 0, or the side of a ?: that is not chosen
} StepDetail;

typedef struct {
    LIST(StepDetail) steps; // by step; one of the host's may lie past the end
    LIST(uint32_t) words;
    LIST(RecordedArray) arrays; // in the order of their places
    LIST(RecordedLaunch) launches;
    Arena strings;
    Map copies; // of strings, by the original's address
    // What the launched kernels' code may access: the bits of RecordedArray.parameter_bits.
    uint64_t may_read, may_store;
    const struct Op *op; // the latest that was announced
} TapeDetails;

// For RecordOptions.sought.
typedef struct {
    Skips skips;
    size_t hits;
    Map joins;                // by branch and way; see detours.c
    uint64_t operations;      // so far
    size_t warp_with_skips;   // 1 + the number of the latest
    size_t steps_of_skippers; // that are on the tape only because their warp has skips
} Detours;

typedef struct {
    int32_t offsets[WARP_SIZE];
} LanePattern;

enum { PATTERN_UNIFORM = 0, PATTERN_CACHE_SIZE = 1024 };

typedef enum { TRANSFER_IN, TRANSFER_OUT, TRANSFER_COPY, TRANSFER_FILL } TransferKind;

typedef struct {
    TransferKind kind;
    Place place; // the one on the device; for a copy, its target
    // A position in the crossings; for a copy, its source's place; for a fill, its first four
    // bytes.
    size_t other;
    size_t size;
    uint32_t site; // as in HostSide
} PlaceTransfer;

typedef struct {
    size_t launch;
    uint64_t block, instructions;
    uint32_t index;
    uint32_t seat; // warps that run at once have different ones, for their cells
} TapedWarp;

// Managed or pinned memory, which the host changes unseen. It is compared around each launch.
typedef struct {
    Region *region;
    Place place;
    uint8_t *truth, *shown; // as the last launch left it, and as the host was then given it
    uint8_t *is_stored;     // by a kernel, and not by the host since
    bool is_open;           // the running launch has used it
} Mirror;

struct Record {
    RecordOptions options;
    uint64_t number; // regions know their places by it
    Crossings crossings;

    bool is_taping;
    LIST(TapeStep) steps;
    LIST(LanePattern) patterns;
    uint32_t pattern_cache[PATTERN_CACHE_SIZE];
    LIST(PlaceTransfer) transfers;
    LIST(TapedWarp) warps;
    LIST(SourcePlace) lines;
    uint64_t place_count;
    size_t most_cells;             // of all seats together, in any launch
    LIST(uint32_t) cells_per_seat; // by launch
    LIST(Mirror) mirrors;
    TapeDetails details;
    Detours detours;

    // Of the running launch.
    uint32_t site, first_line, seats;
    LaneCell cell_count;
    Map extra_cells;
    Place parameters, votes;
    size_t current_warp; // 1 + its number, or 0
    size_t idle_since;   // 1 + where it began on the tape, while it has had no effect; else 0
};

// An access's offsets, a shuffle's source lanes or a gathering's masks.
static inline const int32_t *step_pattern(const Record *record, const TapeStep *step) {
    return record->patterns.items[step->access.pattern].offsets;
}

static inline Place step_place(const Record *record, const TapeStep *step, uint32_t lane) {
    return step->access.base + (Place)step_pattern(record, step)[lane];
}

// The cell that it writes, unless it is a store.
static inline LaneCell step_target(const TapeStep *step) {
    return step->kind == STEP_SHUFFLE || step->kind == STEP_TEAM ? CELL_RECEIVED : step->to;
}

// The number of the warp that made it, whose STEP_WARP comes earlier.
static inline uint32_t step_warp(const TapeStep *step) {
    while (step->kind != STEP_WARP)
        step--;
    return step->to;
}

static inline RecordedThread taped_thread(const TapedWarp *warp, uint32_t lane) {
    return (RecordedThread){warp->launch, warp->block, warp->index * WARP_SIZE + lane};
}

// ---- record.c ----

// Gives up following values, and frees the steps.
void tape_abandon(Record *record);

static inline void tape_push(Record *record, TapeStep step) {
    if (record->steps.count == RECORD_MOST_STEPS)
        tape_abandon(record);
    if (record->is_taping)
        LIST_PUSH(&record->steps, step);
}

Place tape_new_places(Record *record, uint64_t size);
// Of the region's first byte.
Place tape_place_of(Record *record, Region *region);
uint32_t tape_pattern(Record *record, const int32_t offsets[WARP_SIZE]);
void tape_transfer(Record *record, PlaceTransfer transfer);
// Returns the position of its bytes.
size_t tape_cross(Record *record, CrossingKind kind, const uint8_t *bytes, size_t size,
                  HostSide host);
// The returned byte at this position, as the host is to see it.
uint8_t tape_disturb(const Record *record, size_t position, uint8_t byte);

// ---- flow.c ----

// A forward trace, just before it takes a step.
typedef struct {
    const TapeStep *step;
    const TapedWarp *warp; // of no use for a transfer, like the `cells`
    const uint32_t *cells; // the lanes in which each has been reached
    uint32_t reached;      // the step's lanes that are
} FlowView;

typedef void FlowVisitor(void *context, const FlowView *view);
// Like record_trace_forward. `visit` may be NULL.
void flow_forward(Record *record, uint8_t *marks, Tracing tracing, FlowVisitor *visit,
                  void *context);

// ---- details.c ----

// The one that holds the place.
RecordedArray *details_array_at(const Record *record, Place place);
ArrayPart details_part_at(const Record *record, Place place, uint32_t bytes);
// NULL if the step has no line.
const SourcePlace *details_line(const Record *record, const TapeStep *step);
// Returns false if it was not kept.
bool details_operand(const Record *record, size_t step, size_t operand, uint32_t lane,
                     uint64_t *value);
void details_free(TapeDetails *details);

// ---- mirrors.c ----

// Before a launch's access to a region that the host can reach. Valid until the next call.
Mirror *mirror_open(Record *record, Region *region);
// After each launch.
void mirrors_close(Record *record);
void mirrors_free(Record *record);
