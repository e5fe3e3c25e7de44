// As much of NVIDIA's machine code as timing needs: which unit runs an instruction, what it waits
// for, and where it may jump. The encoding has no manual; this is how nvdisasm reads it for compute
// capabilities 7.5 to 12.0. An unknown instruction counts as plain integer arithmetic.
#pragma once

#include "host/predict/cubin.h"

typedef enum {
    UNIT_INTEGER,
    UNIT_INTEGER_MULTIPLY,
    UNIT_FP32,
    UNIT_FP64,
    UNIT_SPECIAL,
    UNIT_WIDE_CONVERSION, // to or from 64 bits: the slower of the last two
    UNIT_TENSOR,
    UNIT_MEMORY, // global or shared
    UNIT_ASYNC_COPY,
    UNIT_LOCAL,
    UNIT_TEXTURE,
    UNIT_CONSTANT,
    UNIT_SHUFFLE,
    UNIT_BARRIER,
    UNIT_FENCE,
    UNIT_OTHER, // it takes only an issue slot
    UNIT_COUNT
} SassUnit;

typedef enum { FLOW_ON, FLOW_BRANCH, FLOW_CALL, FLOW_RETURN, FLOW_EXIT } SassFlow;

// Results that take a fixed time are waited for by counting cycles. The others each hold one of six
// scoreboards, which later instructions name.
enum { SCOREBOARDS = 6, NO_SCOREBOARD = 7 };

typedef struct {
    uint32_t ptx_line;
    uint16_t opcode;
    SassUnit unit;
    SassFlow flow;
    uint32_t target; // a branch's, as an index
    bool is_guarded, is_move, is_vote, is_local_store;
    bool counts_lanes;  // a shared atomic that adds 1 for all lanes of an address at once
    bool awaits_copies; // all of the thread's asynchronous ones
    uint8_t passes;     // through its unit; for an access, words for each lane

    uint8_t stall; // cycles before the warp's next instruction
    uint8_t result_scoreboard, operand_scoreboard;
    uint8_t awaited; // a bit for each scoreboard
} SassInstruction;

SassInstruction sass_decode(const CubinKernel *kernel, uint32_t index);

// Whether the simulator's sample may have its addresses. Those of spilled registers it has not.
static inline bool sass_is_access(const SassInstruction *sass) {
    return sass->unit == UNIT_MEMORY || sass->unit == UNIT_ASYNC_COPY ||
           sass->unit == UNIT_CONSTANT || sass->unit == UNIT_LOCAL;
}
