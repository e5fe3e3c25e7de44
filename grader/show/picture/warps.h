// What warps' requests cost, and which threads make them.
#pragma once

#include "show/picture/picture.h"

// Sectors of global memory, or passes through the banks of shared memory, as the counters count.
typedef struct {
    uint32_t taken, fewest;
} RequestCost;

RequestCost request_cost(const Picture *picture, const WarpRequest *request);
// Of the fullest requests to shared or to global memory, the first that wastes most, writes before
// reads. With a `line`, only that line's. NULL if there is none.
const WarpRequest *picture_worst_request(const Picture *picture, bool is_shared, int line);
// The next request with a finding's line, thread, buffer and index, or NULL. Start with NULL.
const WarpRequest *picture_blamed_request(const Picture *picture, const Finding *finding,
                                          const WarpRequest *previous);

enum { MOST_WARPS = 32 };

// The threads of a block that made one write together.
typedef struct {
    uint32_t site, round;
    uint32_t lanes[MOST_WARPS];
    uint32_t threads;
} Step;

typedef LIST(Step) Steps;

// The writes of block 0 of the first launch, in order. The caller frees the list.
Steps picture_steps(const Picture *picture);

// The block that wrote the middle of the result.
typedef struct {
    uint32_t launch;
    uint64_t block;
} BlockChoice;

BlockChoice picture_middle_block(const Picture *picture);
// How often that block loaded each element of an input from global memory. NULL if it loaded none;
// else the caller frees the counts.
uint32_t *picture_count_loads(const Picture *picture, BlockChoice choice, int argument);

typedef struct {
    char text[40];
} PositionText;

// "3", or with more axes "(3, 0)", which in terse form is "3,0". `thread` is a rank in the grid.
PositionText position_text(Dim3 extent, uint64_t rank, bool is_terse);
PositionText thread_text(const Picture *picture, uint32_t launch, uint64_t thread, bool is_terse);
PositionText block_text(const Picture *picture, uint32_t launch, uint64_t thread, bool is_terse);
