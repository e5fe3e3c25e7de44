// One function's straight runs of operations, how control flows between them, and their loops.
#pragma once

#include "device/decode/program.h"

#define NO_RUN UINT32_MAX

typedef LIST(uint32_t) RunList;

typedef struct {
    uint32_t start, end; // operations
    RunList successors;  // in falling order, the one that follows included
    RunList predecessors;
    uint32_t entered, left; // the depth-first search's clock; 0 if it is unreachable
    uint32_t loop;          // the header of the innermost loop around it, not itself; or NO_RUN
    RunList latches;        // if it heads a loop, the runs that jump back to it
} Run;

typedef struct {
    LIST(Run) runs; // in the order of their operations, so the entry is the first
    uint32_t start;
    uint32_t *run_at; // by operation, counting from `start`
    RunList postorder;
} FlowGraph;

// For the operations from `start` up to `end`.
FlowGraph flow_graph_new(const Op *ops, uint32_t start, uint32_t end);
void flow_graph_free(FlowGraph *graph);

static inline bool falls_through(const Op *op) {
    return op->guard || (op->control != CONTROL_BRANCH && op->control != CONTROL_SWITCH &&
                         op->control != CONTROL_RETURN && op->control != CONTROL_EXIT);
}

static inline bool is_ancestor(const Run *ancestor, const Run *run) {
    return ancestor->entered <= run->entered && run->left <= ancestor->left;
}

// Where a branch or a switch may go. Sets `count`, to 0 for any other operation.
static inline uint32_t *jump_targets(Op *op, uint32_t *count) {
    *count = op->control == CONTROL_SWITCH ? op->target : op->control == CONTROL_BRANCH;
    return op->control == CONTROL_SWITCH ? (uint32_t *)op->detail : &op->target;
}
