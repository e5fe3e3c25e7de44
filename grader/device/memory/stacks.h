// A warp's call stacks. As on a GPU, the lanes' memory is interleaved word by word, so that lanes
// which use the same local variable touch one vector.
#pragma once

#include "device/execute/machine.h"

// Each lane's frame at one depth.
typedef struct {
    uint32_t function[WARP_SIZE], call_site[WARP_SIZE];
    uint32_t base[WARP_SIZE];
    uint32_t gpu_bytes[WARP_SIZE]; // of a GPU's stack, with this frame
    uint32_t most_gpu_bytes;       // none of those is more
    uint32_t saved_registers;      // lanes in which the function was running already
} FrameRow;

typedef struct {
    uint32_t values[WARP_SIZE];
    uint32_t set[4]; // for each byte, the lanes in which it is
    uint32_t cause;  // of the last unset value stored here, or 0
} StackWord;

typedef struct Stacks {
    LIST(FrameRow) rows;
    uint32_t depth[WARP_SIZE]; // each lane's top row
    StackWord *words;
    uint64_t *used; // a bit for each word that may not be all zero, so that a frame opens quickly
    uint32_t word_count;
    LIST(uint64_t) saved[WARP_SIZE];
} Stacks;

// Stands for all local memory in findings. It has no bytes.
extern const Region local_region;

static inline bool is_local_address(uint64_t address) {
    return address >> WINDOW_SHIFT == LOCAL_WINDOW >> WINDOW_SHIFT;
}

static inline uint32_t locals_depth_of(uint64_t address) {
    return (uint32_t)(address >> FRAME_SHIFT) % MAX_CALL_DEPTH;
}

static inline uint32_t locals_tag_of(uint64_t address) {
    return (uint32_t)(address >> LOCAL_TAG_SHIFT) % LOCAL_TAGS;
}

static inline uint32_t locals_depth(const Warp *warp, uint32_t lane) {
    return warp->stacks ? warp->stacks->depth[lane] : 0;
}

// A frame is the locals, then the parameters.
static inline uint32_t frame_part_bytes(uint32_t bytes) {
    return (bytes + 15) & -16u;
}

static inline uint32_t frame_bytes(const Function *function) {
    return frame_part_bytes(function->local_bytes) + frame_part_bytes(function->parameter_bytes);
}

static inline const Function *frame_function(const Warp *warp, uint32_t depth, uint32_t lane) {
    return &warp->launch->program->functions.items[warp->stacks->rows.items[depth].function[lane]];
}

static inline uint32_t frame_parameters(const Warp *warp, uint32_t depth, uint32_t lane) {
    return warp->stacks->rows.items[depth].base[lane] +
           frame_part_bytes(frame_function(warp, depth, lane)->local_bytes);
}

// Of looking through `used` for one frame, in instructions. The stores pay for what is cleared.
static inline uint64_t stacks_frame_overhead(const Function *function) {
    return frame_bytes(function) / 32 / SIM_BYTES_PER_INSTRUCTION;
}

// ---- stacks.c ----

void stacks_start(Warp *warp);
void stacks_free(Stacks *stacks);
// Those of `lanes` whose frame at this depth is the same as the first one's, who must have one.
uint32_t stacks_team(const Stacks *stacks, uint32_t depth, uint32_t lanes);
// For lanes that are equally deep.
void stacks_push(Warp *warp, uint32_t lanes, uint32_t function, uint32_t call_site, uint32_t base);
void stacks_pop(Warp *warp, uint32_t lanes);
// The size of the variable that a local address was made from, and its offset there. False if that
// is not known.
bool locals_find_variable(const Warp *warp, uint32_t lane, uint64_t address, int64_t *offset,
                          uint32_t *size);
// Makes the words that hold these bytes unset again.
void stacks_forget(Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes);
// Whole words, along with whether they are set.
void stacks_copy(Stacks *stacks, uint32_t lanes, uint32_t to, uint32_t from, uint32_t bytes);

// ---- locals.c ----

// Where a local address is in the lane's stack, if it is aligned, starts in the variable that it
// was made from, and ends in the frame: the compiler widens loads past a variable's end.
bool locals_locate(const Warp *warp, uint32_t lane, uint64_t address, uint32_t bytes,
                   uint32_t *offset);
// One lane's 1, 2, 4, 8 or 16 aligned bytes. Reading returns whether any of them is set.
bool locals_get(const Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes, void *value);
void locals_put(Stacks *stacks, uint32_t lane, uint32_t offset, uint32_t bytes, const void *value);
// The cause for a lane's read of unset bytes.
uint32_t locals_blame(Warp *warp, const Op *op, uint32_t lane, uint32_t offset);

// These serve the lanes whose addresses locals_locate accepts, and return them. Values are packed.
uint32_t locals_read(Warp *warp, const Op *op, uint32_t lanes, const uint64_t addresses[WARP_SIZE],
                     uint32_t bytes, uint8_t *values, Unset *unset);
uint32_t locals_write(Warp *warp, uint32_t lanes, const uint64_t addresses[WARP_SIZE],
                      uint32_t bytes, const uint8_t *values, Unset unset);
