// Lowers what a warp does to steps on the tape.
#include "device/record/listen.h"

#include "device/execute/handlers.h"
#include "device/execute/matrix.h"
#include "device/memory/stacks.h"
#include "device/record/details.h"

enum { WORD = 4, MOST_CELLS = 16 << 20, MOST_IDLE_STEPS = 1 << 16 };

// Cells beyond the registers are numbered as they are first needed.
typedef enum {
    EXTRA_STACK_WORD,
    EXTRA_SAVED_REGISTER,
    EXTRA_IN_TRANSIT,
    EXTRA_MATRIX,
    EXTRA_KINDS
} ExtraCell;

static LaneCell cell_of(Slot slot) {
    return slot ? CELL_FIRST_SLOT + slot : 0;
}

static LaneCell extra_cell(Record *record, ExtraCell kind, uint64_t index) {
    uint64_t *cell = map_slot(&record->extra_cells, index * EXTRA_KINDS + kind);
    if (!*cell)
        *cell = record->cell_count++;
    return (LaneCell)*cell;
}

static void emit(Warp *warp, const Op *op, TapeStep step) {
    Record *record = warp->launch->record;
    if (!step.lanes || !record->is_taping)
        return;
    if (record->current_warp != warp->taped_warp + 1) {
        record->current_warp = warp->taped_warp + 1;
        record->idle_since = 0;
        tape_push(record, (TapeStep){.kind = STEP_WARP, .to = warp->taped_warp});
    }
    if (step.kind == STEP_STORE)
        record->idle_since = 0;
    step.line = op ? record->first_line + site_of(warp, op)->line : 0;
    tape_push(record, step);
    if (record->options.keeps_details && record->is_taping)
        details_add_step(warp, op ? op : record->details.op);
}

static void assign(Warp *warp, uint32_t lanes, LaneCell to, LaneCell from, Following following,
                   bool adds) {
    if (to)
        emit(warp, NULL,
             (TapeStep){
                 .lanes = lanes, .to = to, .from = {from}, .following = following, .adds = adds});
}

// ---- Launches and warps ----

void listen_start_launch(Launch *launch) {
    Record *record = launch->record;
    record->site = launch->request->record_site;
    record->seats = 0;
    record->current_warp = 0;
    record->cell_count = CELL_FIRST_SLOT + (LaneCell)launch->program->slot_kinds.count;
    map_free(&record->extra_cells);
    record->first_line = (uint32_t)record->lines.count;
    if (record->is_taping)
        LIST_FOR_EACH (line, &launch->program->lines)
            LIST_PUSH(&record->lines, *line);

    Region *parameters = &launch->parameters;
    size_t position = tape_cross(record, CROSSING_PARAMETERS, parameters->bytes, parameters->size,
                                 (HostSide){.site = record->site, .argument = -1});
    record->parameters = tape_place_of(record, parameters);
    tape_transfer(record, (PlaceTransfer){TRANSFER_IN, record->parameters, position,
                                          parameters->size, record->site});
    if (record->options.keeps_details && record->is_taping)
        details_start_launch(launch);
}

void listen_end_launch(Launch *launch) {
    Record *record = launch->record;
    size_t cells = (size_t)record->seats * record->cell_count;
    record->most_cells = cells > record->most_cells ? cells : record->most_cells;
    LIST_PUSH(&record->cells_per_seat, record->cell_count);
    if (cells > MOST_CELLS || record->lines.count > RECORD_MOST_STEPS)
        tape_abandon(record);
    mirrors_close(record);
}

// Parameters are in registers from the start.
static void load_parameters(Warp *warp) {
    const Launch *launch = warp->launch;
    LIST_FOR_EACH (preset, &launch->program->presets)
        if (preset->kind == VALUE_PARAMETER &&
            preset->bits + preset->bytes <= launch->parameters.size)
            emit(warp, NULL,
                 (TapeStep){.kind = STEP_LOAD,
                            .lanes = ALL_LANES,
                            .to = cell_of(preset->slot),
                            .access.base = launch->record->parameters + (Place)preset->bits,
                            .bytes = preset->bytes});
}

void listen_start_warp(Warp *warp) {
    Record *record = warp->launch->record;
    if (!record->is_taping)
        return;
    warp->seat = warp->seat ? warp->seat : ++record->seats;
    warp->taped_warp = (uint32_t)record->warps.count;
    LIST_PUSH(&record->warps, (TapedWarp){.launch = record->cells_per_seat.count,
                                          .block = warp->block->rank,
                                          .index = warp->index,
                                          .seat = warp->seat - 1});
    size_t start = record->steps.count;
    record->current_warp = 0;
    record->details.op = NULL;
    emit(warp, NULL, (TapeStep){.kind = STEP_START, .lanes = ALL_LANES});
    record->idle_since = 1 + start;
    load_parameters(warp);
}

// A warp that ran through without a store has had no effect, and a fixed grid has thousands.
void listen_end_warp(Warp *warp) {
    Record *record = warp->launch->record;
    if (!record->is_taping || !record->idle_since || record->current_warp != warp->taped_warp + 1)
        return;
    Detours *detours = &record->detours;
    if (record->options.keeps_details &&
        record->steps.count - detours->steps_of_skippers < MOST_IDLE_STEPS)
        return; // why it did nothing may be the question
    if (detours->warp_with_skips == record->current_warp) {
        detours->steps_of_skippers += record->steps.count - (record->idle_since - 1);
        return;
    }
    record->steps.count = record->idle_since - 1;
    record->warps.count--;
    record->current_warp = record->idle_since = 0;
}

// ---- Registers ----

static void compute(Warp *warp, const Op *op, uint32_t lanes, LaneCell to, Following following) {
    TapeStep step = {.lanes = lanes, .to = to, .following = following};
    for (size_t first = 0; first == 0 || (first < OP_INPUTS && op->in[first]);
         first += COUNT_OF(step.from)) {
        for (size_t i = 0; i < COUNT_OF(step.from); i++)
            step.from[i] = first + i < OP_INPUTS ? cell_of(op->in[first + i]) : 0;
        step.adds = first > 0;
        emit(warp, NULL, step);
    }
}

static uint32_t lanes_with_zero(const Warp *warp, Slot slot) {
    uint64_t values[WARP_SIZE];
    slot_read(warp, slot, values);
    uint32_t zeros = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        zeros |= values[i] ? 0 : lane_bit[i];
    return zeros;
}

// Nothing of a factor survives a zero beside it.
static void multiply(Warp *warp, const Op *op, uint32_t lanes) {
    uint32_t first = lanes_with_zero(warp, op->in[0]), second = lanes_with_zero(warp, op->in[1]);
    if (first != second && warp->launch->record->options.keeps_details) {
        uint32_t survivors = details_lanes_not_finite(warp, op);
        first &= ~survivors;
        second &= ~survivors;
    }
    uint32_t only[] = {first & ~second, second & ~first};
    LaneCell to = cell_of(op->out[0]);
    compute(warp, op, lanes & ~(first ^ second), to, FOLLOW_DATA);
    for (int i = 0; i < 2; i++)
        emit(warp, NULL,
             (TapeStep){.lanes = lanes & only[i],
                        .to = to,
                        .from = {cell_of(op->in[i]), cell_of(op->in[2])},
                        .following = FOLLOW_DATA,
                        .is_zeroed = true});
}

static void select_operand(Warp *warp, const Op *op, uint32_t lanes) {
    uint32_t chosen = *predicate_at(warp, op->in[2]);
    LaneCell to = cell_of(op->out[0]);
    assign(warp, lanes & chosen, to, cell_of(op->in[0]), FOLLOW_COPIES, false);
    assign(warp, lanes & ~chosen, to, cell_of(op->in[1]), FOLLOW_COPIES, false);
    assign(warp, lanes, to, cell_of(op->in[2]), FOLLOW_CONTROL, true);
}

static void arithmetic(Warp *warp, const Op *op, uint32_t lanes) {
    const OpSite *site = site_of(warp, op);
    bool moves = site->role == ROLE_COPY || op->run == run_move || op->run == run_pack ||
                 op->run == run_unpack;
    Following following = moves ? FOLLOW_COPIES : FOLLOW_DATA;
    bool carries = op->run == run_scalar && ((const AluOp *)op->detail)->uses_carry;
    if (carries || op->out[1]) { // an output may be an input too
        compute(warp, op, lanes, CELL_SENT, following);
        if (carries) {
            assign(warp, lanes, CELL_SENT, CELL_CARRY, FOLLOW_DATA, true);
            assign(warp, lanes, CELL_CARRY, CELL_SENT, FOLLOW_DATA, false);
        }
        for (int i = 0; i < OP_OUTPUTS; i++)
            assign(warp, lanes, cell_of(op->out[i]), CELL_SENT, FOLLOW_COPIES, false);
    } else if (site->operands == OPERANDS_FACTORS) {
        multiply(warp, op, lanes);
    } else if (site->operands == OPERANDS_CHOICES && slot_kind(warp, op->in[2]) == SLOT_PREDICATE) {
        select_operand(warp, op, lanes);
    } else {
        compute(warp, op, lanes, cell_of(op->out[0]), following);
    }
}

static void decide(Warp *warp, const Op *op, uint32_t lanes, Slot slot, TapeStep counted) {
    counted.lanes = lanes;
    counted.to = CELL_CONTROL;
    counted.from[0] = cell_of(slot);
    counted.following = FOLLOW_CONTROL;
    counted.adds = true;
    emit(warp, op, counted);
}

void listen_op(Warp *warp, const Op *op, uint32_t group, uint32_t lanes) {
    Record *record = warp->launch->record;
    if (!record->is_taping)
        return;
    record->details.op = op;
    if (site_of(warp, op)->is_matrix_part) {
        if (op->run == run_tile_addresses)
            arithmetic(warp, op, lanes);
        return;
    }
    record->warps.items[warp->taped_warp].instructions++;
    if (op->guard)
        decide(
            warp, op, group, op->guard,
            (TapeStep){.counting = op->control == CONTROL_BRANCH ? COUNTS_BRANCH : COUNTS_NOTHING,
                       .transactions = lanes && lanes != group});
    if (op->guard && op->control == CONTROL_BRANCH && record->options.sought_count)
        detours_take(warp, op, group, lanes);
    OpRole role = site_of(warp, op)->role;
    bool reads_memory = role == ROLE_LOAD || role == ROLE_ATOMIC || op->run == run_texture_fetch ||
                        op->run == run_surface_load;
    if (op->control == CONTROL_BARRIER)
        decide(warp, op, lanes, 0, (TapeStep){.counting = COUNTS_BARRIER});
    else if (op->control == CONTROL_SWITCH || op->control == CONTROL_CALL)
        decide(warp, op, lanes, op->in[0], (TapeStep){0});
    else if (op->run && op->out[0] && !reads_memory && lanes)
        arithmetic(warp, op, lanes);
}

// ---- Memory ----

// The cell that one element of an access goes to or comes from.
static LaneCell element_cell(Warp *warp, const Op *op, SimAccessKind kind, uint32_t element) {
    if (op->run == run_async_copy)
        return extra_cell(warp->launch->record, EXTRA_IN_TRANSIT,
                          (uint64_t)warp->copy_in_hand * OP_OUTPUTS + element);
    return cell_of(kind == SIM_READ ? op->out[element]
                                    : op->in[(op->run == run_surface_store ? 4 : 1) + element]);
}

static LaneCell address_cell(Warp *warp, const Op *op, uint32_t lanes, SimAccessKind kind) {
    if (op->run != run_surface_load && op->run != run_surface_store)
        return cell_of(op->in[op->run == run_async_copy && kind == SIM_READ]);
    emit(warp, NULL,
         (TapeStep){.lanes = lanes,
                    .to = CELL_SENT,
                    .from = {cell_of(op->in[1]), cell_of(op->in[2]), cell_of(op->in[3])},
                    .following = FOLLOW_DATA});
    return CELL_SENT;
}

static TapeStep counted_access(const Access *access, SimAccessKind kind) {
    const Shape *shape = access->shape;
    if (access->region->kind == REGION_SHARED)
        return (TapeStep){.counting = COUNTS_SHARED_LOAD + kind,
                          .transactions = shape->passes[access->base & 3],
                          .ideal_transactions = shape->ideal_passes};
    return (TapeStep){.counting = access->region->kind == REGION_GLOBAL ? COUNTS_GLOBAL_LOAD + kind
                                                                        : COUNTS_CONSTANT_LOAD,
                      .transactions = shape->sectors[access->base & (SECTOR_BYTES - 1)],
                      .ideal_transactions = shape->ideal_sectors};
}

static void update_atomically(Warp *warp, const Op *op, TapeStep step) {
    emit(warp, NULL,
         (TapeStep){.lanes = step.lanes,
                    .to = CELL_SENT,
                    .from = {cell_of(op->in[1]), cell_of(op->in[2])},
                    .following = FOLLOW_DATA});
    step.to = CELL_SENT;
    step.adds = true;
    step.following = FOLLOW_DATA;
    emit(warp, op, step);
    if (op->out[0])
        emit(warp, op,
             (TapeStep){.kind = STEP_LOAD,
                        .lanes = step.lanes,
                        .to = cell_of(op->out[0]),
                        .access = step.access,
                        .bytes = step.bytes});
}

static bool is_host_visible(const Region *region) {
    return region->buffer && buffer_is_host_visible(&region->buffer->public);
}

void listen_access(Warp *warp, const Op *op, const Access *access, SimAccessKind kind) {
    Record *record = warp->launch->record;
    const Shape *shape = access->shape;
    if (is_host_visible(access->region)) {
        uint8_t *is_stored = mirror_open(record, access->region)->is_stored + access->base;
        FOR_EACH_LANE (lane, kind == SIM_READ ? 0 : shape->lanes)
            memset(is_stored + shape->offsets[lane], true, shape->bytes);
    }
    if (!record->is_taping)
        return;
    // An asynchronous copy goes by words, or in its last part by bytes.
    uint32_t width = op->run != run_async_copy ? op->element_bytes : shape->bytes < WORD ? 1 : WORD;
    TapeStep step = counted_access(access, kind);
    step.kind = kind == SIM_READ ? STEP_LOAD : STEP_STORE;
    step.lanes = shape->lanes;
    step.bytes = width;
    step.adds = op->run == run_async_copy && width == 1;
    step.access.address = address_cell(warp, op, shape->lanes, kind);
    step.access.base = tape_place_of(record, access->region) + (Place)access->base;
    step.access.pattern = tape_pattern(record, shape->offsets);
    if (record->options.keeps_details)
        details_name_region(warp->launch, access->region, site_of(warp, op)->place);
    if (kind == SIM_ATOMIC) {
        update_atomically(warp, op, step);
        return;
    }
    for (uint32_t element = 0; element < shape->bytes / width; element++) {
        step.to = element_cell(warp, op, kind, element);
        emit(warp, op, step);
        step.access.base += width;
        step.is_continued = true;
    }
}

static void move_local(Warp *warp, const Op *op, uint32_t lanes, uint32_t offset,
                       SimAccessKind kind) {
    Record *record = warp->launch->record;
    uint32_t width = op->element_bytes;
    for (uint32_t element = 0; element < op->elements; element++, offset += width) {
        LaneCell value = element_cell(warp, op, kind, element);
        for (uint32_t byte = 0; byte < width; byte += WORD) {
            LaneCell word = extra_cell(record, EXTRA_STACK_WORD, (offset + byte) / WORD);
            LaneCell to = kind == SIM_READ ? value : word;
            assign(warp, lanes, to, kind == SIM_READ ? word : value, FOLLOW_COPIES,
                   kind == SIM_READ ? byte > 0 : width < WORD);
            assign(warp, lanes, to, cell_of(op->in[0]), FOLLOW_DATA, true);
        }
    }
}

void listen_locals(Warp *warp, const Op *op, uint32_t lanes, const uint64_t addresses[WARP_SIZE],
                   SimAccessKind kind) {
    uint32_t offsets[WARP_SIZE] = {0};
    FOR_EACH_LANE (lane, lanes)
        locals_locate(warp, lane, addresses[lane], 1, &offsets[lane]);
    while (lanes && warp->launch->record->is_taping) {
        uint32_t offset = offsets[first_lane(lanes)], team = 0;
        FOR_EACH_LANE (lane, lanes)
            team |= (uint32_t)(offsets[lane] == offset) << lane;
        move_local(warp, op, team, offset, kind);
        lanes &= ~team;
    }
}

// Finds the places of each lane's texels. Returns the narrowest texel's bytes.
static uint32_t locate_texels(Warp *warp, const Op *op, uint32_t lanes,
                              LanePattern places[TEXTURE_MOST_TEXELS],
                              uint32_t readers[TEXTURE_MOST_TEXELS]) {
    Record *record = warp->launch->record;
    SimDevice *device = warp->launch->device;
    uint32_t width = 1;
    FOR_EACH_LANE (lane, lanes) {
        const Texture *texture = memory_texture(device, lane_read(warp, op->in[0], lane));
        if (!texture)
            continue;
        Buffer *buffer = (Buffer *)sim_buffer_at(device, texture->address);
        if (is_host_visible(&buffer->region))
            mirror_open(record, &buffer->region);
        if (record->options.keeps_details)
            details_name_region(warp->launch, &buffer->region, site_of(warp, op)->place);
        TextureRequest request = {op->mode, op->is_signed, {0}, (int)op->offset};
        for (int i = 0; i < 4; i++)
            request.coordinates[i] = (uint32_t)lane_read(warp, op->in[1 + i], lane);
        size_t offsets[TEXTURE_MOST_TEXELS];
        Place start = tape_place_of(record, &buffer->region) +
                      (Place)(texture->address - buffer->public.address);
        for (int i = texture_locate(&texture->format, &request, offsets); i-- > 0;) {
            places[i].offsets[lane] = (int32_t)(start + offsets[i]);
            readers[i] |= 1u << lane;
        }
        if (lane == first_lane(lanes) || width > texture_texel_bytes(&texture->format))
            width = texture_texel_bytes(&texture->format);
    }
    return width;
}

void listen_fetch(Warp *warp, const Op *op, uint32_t lanes) {
    enum { WIDEST_STEP = 8 };
    Record *record = warp->launch->record;
    LanePattern places[TEXTURE_MOST_TEXELS] = {0};
    uint32_t readers[TEXTURE_MOST_TEXELS] = {0};
    uint32_t width = locate_texels(warp, op, lanes, places, readers);
    compute(warp, op, lanes, CELL_RECEIVED, FOLLOW_DATA);
    for (int i = 0; i < TEXTURE_MOST_TEXELS && readers[i] && record->is_taping; i++) {
        uint32_t pattern = tape_pattern(record, places[i].offsets);
        for (uint32_t byte = 0; byte < width; byte += WIDEST_STEP)
            emit(warp, op,
                 (TapeStep){.kind = STEP_LOAD,
                            .lanes = readers[i],
                            .to = CELL_RECEIVED,
                            .access = {.base = byte, .pattern = pattern},
                            .bytes = width - byte < WIDEST_STEP ? width - byte : WIDEST_STEP,
                            .adds = true});
    }
    emit(warp, op,
         (TapeStep){
             .lanes = lanes, .to = CELL_SENT, .from = {CELL_RECEIVED}, .counting = COUNTS_FETCH});
    for (int i = 0; i < OP_OUTPUTS; i++)
        assign(warp, lanes, cell_of(op->out[i]), CELL_SENT, FOLLOW_COPIES, false);
}

// ---- Calls ----

void listen_stack_copy(Warp *warp, uint32_t lanes, uint32_t to, uint32_t from, uint32_t bytes) {
    Record *record = warp->launch->record;
    for (uint32_t byte = 0; byte < bytes && record->is_taping; byte += WORD) {
        LaneCell source = extra_cell(record, EXTRA_STACK_WORD, (from + byte) / WORD);
        assign(warp, lanes, extra_cell(record, EXTRA_STACK_WORD, (to + byte) / WORD), source,
               FOLLOW_COPIES, false);
    }
}

void listen_saved_register(Warp *warp, uint32_t lane, Slot slot, size_t nth, bool is_restored) {
    LaneCell saved = extra_cell(warp->launch->record, EXTRA_SAVED_REGISTER, nth);
    assign(warp, 1u << lane, is_restored ? cell_of(slot) : saved,
           is_restored ? saved : cell_of(slot), FOLLOW_COPIES, false);
}

// ---- Between threads ----

void listen_send(Warp *warp, const Op *op, uint32_t lanes) {
    warp->launch->record->details.op = op;
    assign(warp, lanes, CELL_SENT, cell_of(op->in[0]), FOLLOW_COPIES, false);
}

void listen_exchange(Warp *warp, const Op *op, uint32_t lanes, const int32_t *sources) {
    emit(warp, op,
         (TapeStep){.kind = sources ? STEP_SHUFFLE : STEP_TEAM,
                    .lanes = lanes,
                    .access.pattern = sources ? tape_pattern(warp->launch->record, sources) : 0,
                    .following = sources ? FOLLOW_COPIES : FOLLOW_DATA,
                    .counting = COUNTS_SHUFFLE});
}

void listen_receive(Warp *warp, const Op *op, uint32_t lanes) {
    warp->launch->record->details.op = op;
    assign(warp, lanes, CELL_RECEIVED, cell_of(op->in[1]), FOLLOW_DATA, true);
    for (int i = 0; i < 2; i++)
        assign(warp, lanes, cell_of(op->out[i]), CELL_RECEIVED, FOLLOW_COPIES, false);
}

void listen_open_vote(Launch *launch) {
    launch->record->votes = tape_new_places(launch->record, 1);
}

void listen_vote(Warp *warp, const Op *op, uint32_t lanes, bool gets_result) {
    emit(warp, op,
         (TapeStep){.kind = gets_result ? STEP_LOAD : STEP_STORE,
                    .lanes = lanes,
                    .to = cell_of(gets_result ? op->out[0] : op->in[2]),
                    .access.base = warp->launch->record->votes,
                    .bytes = 1,
                    .following = FOLLOW_DATA,
                    .adds = !gets_result});
}

// ---- Tensor cores ----

// Results are gathered apart, since an output may be an input too.
static LaneCell gathered_cell(Warp *warp, uint32_t output) {
    return extra_cell(warp->launch->record, EXTRA_MATRIX, output);
}

// From the groups of inputs that have a bit in `groups`. Bit i of `begun`: output i has a part.
static void gather(Warp *warp, const Op *op, uint32_t groups, TapeStep step, uint32_t *begun) {
    const MatrixWiring *wiring = op->detail;
    Record *record = warp->launch->record;
    step.kind = STEP_GATHER;
    step.lanes = ALL_LANES;
    for (uint32_t i = 0; i < wiring->link_count && record->is_taping; i++) {
        const RegisterLink *link = &wiring->links[i];
        if (!(groups >> link->input / OP_INPUTS & 1))
            continue;
        step.to = gathered_cell(warp, link->output);
        step.access.address = cell_of(matrix_input(op, link->input));
        step.access.pattern = tape_pattern(record, (const int32_t *)link->lanes);
        step.adds = *begun >> link->output & 1;
        *begun |= 1u << link->output;
        emit(warp, op, step);
        step.is_continued = step.counting != COUNTS_NOTHING;
    }
}

static void deliver(Warp *warp, const Op *op) {
    for (uint32_t i = 0; i < ((const MatrixWiring *)op->detail)->outputs; i++)
        assign(warp, ALL_LANES, cell_of(matrix_output(op, i)), gathered_cell(warp, i),
               FOLLOW_COPIES, false);
}

void listen_rearrangement(Warp *warp, const Op *op) {
    uint32_t begun = 0;
    gather(warp, op, 1, (TapeStep){.following = FOLLOW_COPIES}, &begun);
    deliver(warp, op);
}

// Nothing of a factor survives a matrix of zeros beside it. Such a product is counted, but by a
// step that no trace reaches.
void listen_product(Warp *warp, const Op *op, bool a_is_zero, bool b_is_zero) {
    const MatrixProduct *product = op->detail;
    TapeStep counted = {.lanes = ALL_LANES,
                        .following = FOLLOW_DATA,
                        .counting = COUNTS_PRODUCT,
                        .transactions = __builtin_ctz(product->multiply_adds)};
    uint32_t begun = 0, zeros = a_is_zero << GROUP_A | b_is_zero << GROUP_B;
    gather(warp, op, 1 << GROUP_C | zeros, (TapeStep){.following = FOLLOW_DATA}, &begun);
    if (zeros)
        emit(warp, op, counted);
    else
        gather(warp, op, ~(1u << GROUP_C), counted, &begun);
    deliver(warp, op);
}
