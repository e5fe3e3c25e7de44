// Registers of any kind, and the instructions that go a lane at a time.
#include "device/checks/blame.h"
#include "device/checks/unset.h"
#include "device/execute/handlers.h"
#include "device/execute/vectors.h"

void slot_read(const Warp *warp, Slot slot, uint64_t values[WARP_SIZE]) {
    const uint32_t *words = slot_at(warp, slot);
    switch (slot_kind(warp, slot)) {
    case SLOT_WIDE:
        memcpy(values, words, WARP_SIZE * sizeof *values);
        break;
    case SLOT_WORD:
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = words[i];
        break;
    case SLOT_PREDICATE:
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = (*words & lane_bit[i]) != 0;
    }
}

void slot_write(Warp *warp, Slot slot, uint32_t lanes, const uint64_t values[WARP_SIZE]) {
    if (!slot)
        return;
    uint32_t words[WARP_SIZE], bits = 0;
    switch (slot_kind(warp, slot)) {
    case SLOT_WIDE:
        lanes_blend(slot_at(warp, slot), values, lanes, 8);
        break;
    case SLOT_WORD:
        for (int i = 0; i < WARP_SIZE; i++)
            words[i] = (uint32_t)values[i];
        lanes_blend(slot_at(warp, slot), words, lanes, 4);
        break;
    case SLOT_PREDICATE:
        for (int i = 0; i < WARP_SIZE; i++)
            bits |= -((uint32_t)values[i] & 1) & lane_bit[i];
        predicate_write(warp, slot, lanes, bits);
    }
}

uint64_t lane_read(const Warp *warp, Slot slot, uint32_t lane) {
    const void *at = slot_at(warp, slot);
    SlotKind kind = slot_kind(warp, slot);
    return kind == SLOT_WORD   ? ((const uint32_t *)at)[lane]
           : kind == SLOT_WIDE ? ((const uint64_t *)at)[lane]
                               : *(const uint32_t *)at >> lane & 1;
}

void lane_write(Warp *warp, Slot slot, uint32_t lane, uint64_t value) {
    void *at = slot_at(warp, slot);
    SlotKind kind = slot_kind(warp, slot);
    if (kind == SLOT_WORD)
        ((uint32_t *)at)[lane] = (uint32_t)value;
    else if (kind == SLOT_WIDE)
        ((uint64_t *)at)[lane] = value;
    else
        predicate_write(warp, slot, 1u << lane, -(uint32_t)(value & 1));
}

void run_scalar(Warp *warp, const Op *op, uint32_t lanes) {
    const AluOp *alu = op->detail;
    uint64_t sources[ALU_MAX_SOURCES][WARP_SIZE], results[2][WARP_SIZE];
    for (int i = 0; i < alu->source_count; i++)
        slot_read(warp, op->in[i], sources[i]);
    FOR_EACH_LANE (lane, lanes) {
        AluLane operands = {.carry = warp->carry >> lane & 1};
        for (int i = 0; i < alu->source_count; i++)
            operands.source[i] = sources[i][lane];
        results[0][lane] = alu->compute(alu, &operands);
        results[1][lane] = operands.second_result;
        warp->carry = (warp->carry & ~(1u << lane)) | (uint32_t)operands.carry << lane;
    }
    Unset unset = unset_among(warp, op, op->in, alu->source_count, lanes);
    if (unset.lanes)
        unset.lanes &= ~unset_hidden(warp, op);
    for (int i = 0; i < 2; i++) {
        slot_write(warp, op->out[i], lanes, results[i]);
        unset_assign(warp, op->out[i], lanes, unset);
    }
}

static void finish(Warp *warp, const Op *op, uint32_t lanes, const uint64_t values[WARP_SIZE],
                   uint32_t unset_lanes) {
    slot_write(warp, op->out[0], lanes, values);
    unset_flow(warp, op, lanes, unset_lanes);
}

void run_move(Warp *warp, const Op *op, uint32_t lanes) {
    uint64_t values[WARP_SIZE];
    slot_read(warp, op->in[0], values);
    finish(warp, op, lanes, values, unset_in(warp, op->in[0]));
}

// As in memory, a value is unset only where all its parts are.
void run_pack(Warp *warp, const Op *op, uint32_t lanes) {
    uint64_t whole[WARP_SIZE] = {0}, part[WARP_SIZE], mask = (1ull << 8 * op->element_bytes) - 1;
    uint32_t unset_lanes = ALL_LANES;
    for (uint32_t k = 0; k < op->elements; k++) {
        slot_read(warp, op->in[k], part);
        for (int i = 0; i < WARP_SIZE; i++)
            whole[i] |= (part[i] & mask) << 8 * op->element_bytes * k;
        unset_lanes &= unset_in(warp, op->in[k]);
    }
    finish(warp, op, lanes, whole, unset_lanes);
}

void run_unpack(Warp *warp, const Op *op, uint32_t lanes) {
    uint64_t whole[WARP_SIZE], part[WARP_SIZE], mask = (1ull << 8 * op->element_bytes) - 1;
    Unset unset = unset_among(warp, op, op->in, 1, lanes);
    slot_read(warp, op->in[0], whole);
    for (uint32_t k = 0; k < op->elements; k++) {
        for (int i = 0; i < WARP_SIZE; i++)
            part[i] = whole[i] >> 8 * op->element_bytes * k & mask;
        slot_write(warp, op->out[k], lanes, part);
        unset_assign(warp, op->out[k], lanes, unset);
    }
}

void run_in_window(Warp *warp, const Op *op, uint32_t lanes) {
    uint64_t values[WARP_SIZE];
    slot_read(warp, op->in[0], values);
    for (int i = 0; i < WARP_SIZE; i++) {
        const Buffer *buffer = memory_granule_owner(warp->launch->device, values[i]);
        uint64_t window = values[i] >> WINDOW_SHIFT << WINDOW_SHIFT;
        if (buffer && buffer->public.kind == SIM_MEMORY_CONSTANT)
            window = CONSTANT_WINDOW;
        else if (window < PARAMETER_WINDOW || window > SHARED_WINDOW)
            window = 0;
        values[i] = window == (uint64_t)op->offset;
    }
    finish(warp, op, lanes, values, unset_in(warp, op->in[0]));
}

static void broadcast(Warp *warp, const Op *op, uint32_t lanes, uint64_t value) {
    uint64_t values[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        values[i] = value;
    finish(warp, op, lanes, values, 0);
}

void run_active_mask(Warp *warp, const Op *op, uint32_t lanes) {
    broadcast(warp, op, lanes, lanes);
}

// The clock counts instructions. Looking at it takes long, so that loops that pass the time end
// soon.
void run_clock(Warp *warp, const Op *op, uint32_t lanes) {
    enum { CYCLES_PER_LOOK = 1000 };
    SimDevice *device = warp->launch->device;
    device->cycles += CYCLES_PER_LOOK;
    broadcast(warp, op, lanes,
              (device->cycles + warp->worker->instructions) >> (op->offset ? 32 : 0));
}

void run_trap(Warp *warp, const Op *op, uint32_t lanes) {
    blame_fatal(warp, op, first_lane(lanes), FINDING_CRASH, SIM_TRAPPED,
                "traps, which aborts the kernel",
                "__trap() does that, and so does grid.sync() in a kernel that was not started with "
                "cudaLaunchCooperativeKernel.");
}

void run_unsupported(Warp *warp, const Op *op, uint32_t lanes) {
    char *what =
        xformat("reaches something that the simulator lacks: %s", (const char *)op->detail);
    blame_fatal(warp, op, first_lane(lanes), FINDING_UNSUPPORTED, SIM_UNSUPPORTED, what,
                "This is no mistake of yours. It needs a real GPU.");
    free(what);
}
