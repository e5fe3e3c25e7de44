// Call stacks: frames, arguments, and the registers that recursion must save.
#include "sim/blame.h"
#include "sim/unset.h"

enum { FRAME_ALIGNMENT = 16, MAX_STACK_BYTES = 2 << 20 };

static uint32_t aligned(uint32_t bytes) {
    return (bytes + FRAME_ALIGNMENT - 1) & -FRAME_ALIGNMENT;
}

static uint32_t frame_bytes(const Function *function) {
    return aligned(function->local_bytes) + aligned(function->parameter_bytes);
}

static const Function *function_of(const Warp *warp, const Frame *frame) {
    return &warp->launch->program->functions.items[frame->function];
}

static uint64_t frame_offset(const Warp *warp, uint32_t lane, const Frame *frame) {
    return (uint64_t)lane * warp->stacks->stride + frame->base;
}

static uint64_t parameters_offset(const Warp *warp, uint32_t lane, const Frame *frame) {
    return frame_offset(warp, lane, frame) + aligned(function_of(warp, frame)->local_bytes);
}

uint64_t stacks_parameter_offset(const Warp *warp, uint32_t lane, FrameSpan span) {
    return parameters_offset(warp, lane, LIST_LAST(&warp->stacks->frames[lane])) + span.offset;
}

bool stacks_locate(const Warp *warp, uint32_t lane, uint64_t address, uint32_t bytes,
                   int64_t *offset) {
    uint64_t depth = (address - LOCAL_WINDOW) >> FRAME_SHIFT;
    if (depth >= warp->stacks->frames[lane].count)
        return false;
    const Frame *frame = &warp->stacks->frames[lane].items[depth];
    const Function *function = function_of(warp, frame);
    int64_t within = (int64_t)(address & ((1 << FRAME_SHIFT) - 1));
    bool is_parameter = within >= (FRAME_LOCALS + FRAME_PARAMETERS) / 2;
    within -= is_parameter ? FRAME_PARAMETERS : FRAME_LOCALS;
    *offset = within + (int64_t)(is_parameter ? parameters_offset(warp, lane, frame)
                                              : frame_offset(warp, lane, frame));
    return within >= 0 &&
           within + bytes <= (is_parameter ? function->parameter_bytes : function->local_bytes);
}

static void reserve(Warp *warp, uint32_t bytes) {
    Stacks *stacks = warp->stacks;
    if (stacks->memory.bytes && bytes <= stacks->stride)
        return;
    uint32_t stride = bytes > 2 * stacks->stride ? bytes : 2 * stacks->stride;
    Region memory;
    if (!region_init(&memory, REGION_LOCAL, (uint64_t)WARP_SIZE * stride, warp->launch->checks))
        die("out of memory");
    memory.cause = stacks->memory.cause;
    for (uint64_t lane = 0; stacks->stride && lane < WARP_SIZE; lane++)
        region_copy(&memory, lane * stride, &stacks->memory, lane * stacks->stride, stacks->stride);
    region_release(&stacks->memory, true);
    stacks->memory = memory;
    stacks->stride = stride;
}

static void clear_frame(Warp *warp, uint32_t lane, const Frame *frame) {
    uint64_t offset = frame_offset(warp, lane, frame);
    memset(warp->stacks->memory.bytes + offset, 0, frame_bytes(function_of(warp, frame)));
    region_forget(&warp->stacks->memory, offset, frame_bytes(function_of(warp, frame)));
}

static void set_frame_register(Warp *warp, uint32_t lane) {
    uint64_t depth = warp->stacks->frames[lane].count - 1;
    ((uint64_t *)slot_at(warp, warp->launch->program->frame_slot))[lane] =
        LOCAL_WINDOW + (depth << FRAME_SHIFT);
}

void stacks_start(Warp *warp) {
    if (!warp->stacks)
        warp->stacks = xcalloc(1, sizeof *warp->stacks);
    Stacks *stacks = warp->stacks;
    reserve(warp, frame_bytes(warp->launch->program->functions.items));
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        stacks->frames[lane].count = stacks->saved[lane].count = 0;
        LIST_PUSH(&stacks->frames[lane], (Frame){0});
        set_frame_register(warp, lane);
    }
    memset(stacks->memory.bytes, 0, stacks->memory.size);
    region_forget(&stacks->memory, 0, stacks->memory.size);
}

void stacks_free(Stacks *stacks) {
    if (!stacks)
        return;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        LIST_FREE(&stacks->frames[lane]);
        LIST_FREE(&stacks->saved[lane]);
    }
    region_release(&stacks->memory, true);
    free(stacks);
}

// ---- Recursion ----

static Slot next_slot(const Warp *warp, Slot slot) {
    return slot + 1 + (slot_kind(warp, slot) == SLOT_WIDE);
}

static bool is_running(const Warp *warp, uint32_t lane, uint32_t function) {
    for (size_t i = warp->stacks->frames[lane].count; i-- > 0;)
        if (warp->stacks->frames[lane].items[i].function == function)
            return true;
    return false;
}

// Two words for each slot: the value, and whether it is unset.
static void save_registers(Warp *warp, uint32_t lane, const Function *function) {
    for (Slot slot = function->first_slot; slot < function->end_slot;
         slot = next_slot(warp, slot)) {
        LIST_PUSH(&warp->stacks->saved[lane], lane_read(warp, slot, lane));
        LIST_PUSH(&warp->stacks->saved[lane], unset_in(warp, slot));
    }
}

static void restore_registers(Warp *warp, uint32_t lane, const Function *function) {
    __typeof__(warp->stacks->saved + 0) saved = &warp->stacks->saved[lane];
    for (Slot slot = function->first_slot; slot < function->end_slot; slot = next_slot(warp, slot))
        saved->count -= 2;
    const uint64_t *word = saved->items + saved->count;
    for (Slot slot = function->first_slot; slot < function->end_slot;
         slot = next_slot(warp, slot)) {
        lane_write(warp, slot, lane, *word++);
        unset_assign(warp, slot, 1u << lane, (Unset){(uint32_t)*word++, warp->unset[slot].cause});
    }
}

// ---- Calls ----

// Copies the arguments to the lane's top frame, or the results from it.
static void pass_values(Warp *warp, uint32_t lane, const Call *call, bool are_results) {
    const Frame *callee = LIST_LAST(&warp->stacks->frames[lane]);
    const FrameSpan *formals = function_of(warp, callee)->formals;
    Region *memory = &warp->stacks->memory;
    uint32_t end = call->result_count + (are_results ? 0 : call->argument_count);
    for (uint32_t i = are_results ? 0 : call->result_count; i < end; i++) {
        uint64_t outer = parameters_offset(warp, lane, callee - 1) + call->actuals[i].offset;
        uint64_t inner = parameters_offset(warp, lane, callee) + formals[i].offset;
        uint32_t size =
            formals[i].size < call->actuals[i].size ? formals[i].size : call->actuals[i].size;
        region_copy(memory, are_results ? outer : inner, memory, are_results ? inner : outer, size);
    }
}

static const Function *find_callee(Warp *warp, const Op *op, uint32_t lane) {
    const Program *program = warp->launch->program;
    const Call *call = op->detail;
    uint64_t direct = op->target;
    const uint64_t *index =
        op->in[0] ? map_find(&program->function_at, lane_read(warp, op->in[0], lane)) : &direct;
    const Function *callee = index ? &program->functions.items[*index] : NULL;
    if (callee && callee->formals && callee->ptx->result_count == call->result_count &&
        callee->ptx->parameter_count == call->argument_count)
        return callee;
    blame_fatal(warp, op, lane, FINDING_CRASH, SIM_ILLEGAL_ADDRESS,
                "calls through a pointer that is not to a device function of this type",
                "A function's address taken on the host, or an object with virtual functions built "
                "there, is of no use on the device.");
    return NULL;
}

static bool push_frame(Warp *warp, const Op *op, uint32_t lane, const Function *callee) {
    __typeof__(warp->stacks->frames + 0) frames = &warp->stacks->frames[lane];
    uint32_t function = callee - warp->launch->program->functions.items;
    uint32_t base = LIST_LAST(frames)->base + frame_bytes(function_of(warp, LIST_LAST(frames)));
    if (frames->count >= MAX_CALL_DEPTH ||
        base + frame_bytes(callee) + warp->stacks->saved[lane].count * 4 > MAX_STACK_BYTES) {
        blame_fatal(warp, op, lane, FINDING_CRASH, SIM_ILLEGAL_ADDRESS, "overflows its call stack",
                    "Check that the recursion has a case in which it ends.");
        return false;
    }
    Frame frame = {function, op->site, base, is_running(warp, lane, function)};
    if (frame.saved_registers)
        save_registers(warp, lane, callee);
    reserve(warp, base + frame_bytes(callee));
    LIST_PUSH(frames, frame);
    clear_frame(warp, lane, &frame);
    set_frame_register(warp, lane);
    return true;
}

void calls_enter(Warp *warp, const Op *op, LaneGroup group) {
    const Call *call = op->detail;
    if (call->builtin) {
        builtin_run(warp, op, group.lanes);
        group.pc++;
        warp_add_group(warp, group);
        return;
    }
    unset_require(warp, op, op->in[0], group.lanes, "is called as a function");
    FOR_EACH_LANE (lane, group.lanes) {
        const Function *callee = find_callee(warp, op, lane);
        if (!callee || !push_frame(warp, op, lane, callee))
            return;
        pass_values(warp, lane, call, false);
        warp_add_group(warp, (LaneGroup){callee->entry, 1u << lane, group.depth + 1, GROUP_READY});
    }
}

void calls_return(Warp *warp, LaneGroup group) {
    FOR_EACH_LANE (lane, group.lanes) {
        Frame frame = *LIST_LAST(&warp->stacks->frames[lane]);
        pass_values(warp, lane, warp->launch->program->ops.items[frame.call_site].detail, true);
        if (frame.saved_registers)
            restore_registers(warp, lane, function_of(warp, &frame));
        warp->stacks->frames[lane].count--;
        set_frame_register(warp, lane);
        warp_add_group(warp,
                       (LaneGroup){frame.call_site + 1, 1u << lane, group.depth - 1, GROUP_READY});
    }
}
