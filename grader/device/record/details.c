// Names, lines and operands beside the tape. Strings are copied, so they outlive the device.
#include "device/record/details.h"

#include "device/checks/blame.h"
#include "device/execute/handlers.h"

enum { MOST_WORDS = 16 << 20 };

// For strings that last as long as the device, and come again and again.
static const char *keep_once(TapeDetails *details, const char *text) {
    if (!text)
        return NULL;
    uint64_t *copy = map_slot(&details->copies, (uintptr_t)text);
    if (!*copy)
        *copy = (uintptr_t)arena_strdup(&details->strings, text);
    return (const char *)(uintptr_t)*copy; // NOLINT(performance-no-int-to-ptr)
}

void details_free(TapeDetails *details) {
    LIST_FREE(&details->steps);
    LIST_FREE(&details->words);
    LIST_FREE(&details->arrays);
    LIST_FREE(&details->launches);
    arena_free(&details->strings);
    map_free(&details->copies);
}

// ---- Arrays ----

RecordedArray *details_array_at(const Record *record, Place place) {
    RecordedArray *arrays = record->details.arrays.items;
    size_t low = 0, high = record->details.arrays.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(arrays[middle].first_place <= place ? &low : &high) = middle;
    }
    return &arrays[low];
}

ArrayPart details_part_at(const Record *record, Place place, uint32_t bytes) {
    const RecordedArray *array = details_array_at(record, place);
    return (ArrayPart){array, place - array->first_place, bytes};
}

const RecordedArray *record_arrays(const Record *record, size_t *count) {
    *count = record->details.arrays.count;
    return record->details.arrays.items;
}

void record_name_array(Record *record, const RecordedArray *array, const char *name) {
    if (!array->name)
        details_array_at(record, array->first_place)->name =
            arena_strdup(&record->details.strings, name);
}

const RecordedLaunch *record_launches(const Record *record, size_t *count) {
    *count = record->details.launches.count;
    return record->details.launches.items;
}

void details_name_region(const Launch *launch, Region *region, SourcePlace used_at) {
    Record *record = launch->record;
    RecordedArray *array = details_array_at(record, tape_place_of(record, region));
    if (array->is_described || region == &launch->parameters)
        return;
    array->is_described = true;
    const Buffer *buffer = region->buffer;
    array->name = arena_strdup(&record->details.strings,
                               buffer ? blame_buffer_story(launch, buffer).name : region->name);
    if (buffer || region->kind == REGION_SHARED)
        array->element_bytes = blame_element_bytes(launch, region, used_at);
}

static const char *parameter_name(const Launch *launch, uint32_t index) {
    const SimSource *source = &launch->request->source;
    return source->describe_parameter
               ? arena_strdup(&launch->record->details.strings,
                              source->describe_parameter(source->context, index).name)
               : NULL;
}

static void describe_parameters(const Launch *launch, const SimKernelInfo *kernel) {
    Record *record = launch->record;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        LIST_PUSH(&record->details.arrays,
                  (RecordedArray){.first_place = record->parameters + kernel->parameters[i].offset,
                                  .size = kernel->parameters[i].size,
                                  .name = parameter_name(launch, i),
                                  .is_parameter = true,
                                  .is_described = true});
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        uint64_t address = parameter_as_address(launch, i);
        Buffer *buffer = (Buffer *)sim_buffer_at(launch->device, address);
        if (!buffer || buffer->public.is_freed || buffer->public.address != address)
            continue;
        details_name_region(launch, &buffer->region, kernel->place);
        RecordedArray *array = details_array_at(record, buffer->region.record_place);
        const char *name = parameter_name(launch, i);
        array->name = array->name ? array->name : name;
        array->parameter = name ? name : array->parameter;
        size_t latest = record->details.launches.count - 1;
        array->parameter_bits = (array->passed_to == latest ? array->parameter_bits : 0) |
                                UINT64_C(1) << kernel->parameters[i].offset / 8 % 64;
        array->passed_to = latest;
    }
}

// A texture or a variable is no parameter, and has the last bit.
uint64_t details_arrays_of(const Op *op, const OpSite *site) {
    const char *opcode = site->instruction ? site->instruction->opcode : "";
    if (op->run == run_texture_fetch || strstr(opcode, ".const"))
        return NO_PARAMETER;
    return !strstr(opcode, ".global") ? 0 : site->origins ? site->origins : NO_PARAMETER;
}

static void describe_accesses(TapeDetails *details, const Program *program) {
    LIST_FOR_EACH (op, &program->ops) {
        const OpSite *site = &program->sites.items[op->site];
        if (site->role == ROLE_STORE || site->role == ROLE_ATOMIC)
            details->may_store |= details_arrays_of(op, site);
        if (site->role == ROLE_LOAD || op->run == run_texture_fetch)
            details->may_read |= details_arrays_of(op, site);
    }
}

void details_start_launch(const Launch *launch) {
    Record *record = launch->record;
    TapeDetails *details = &record->details;
    const SimKernelInfo *kernel = sim_kernel_info(launch->request->kernel);
    for (size_t i = record->first_line; i < record->lines.count; i++)
        record->lines.items[i].file = keep_once(details, record->lines.items[i].file);
    LIST_PUSH(&details->launches,
              (RecordedLaunch){keep_once(details, kernel->name),
                               launch->request->grid,
                               launch->request->block,
                               {keep_once(details, kernel->place.file), kernel->place.line, 0}});
    describe_parameters(launch, kernel);
    describe_accesses(details, launch->program);
}

// ---- Products ----

uint32_t details_lanes_not_finite(const Warp *warp, const Op *op) {
    const PtxInstruction *instruction = site_of(warp, op)->instruction;
    bool is_double = instruction && ends_with(instruction->opcode, ".f64");
    if (!is_double && !(instruction && ends_with(instruction->opcode, ".f32")))
        return 0;
    uint64_t exponent = is_double ? UINT64_C(0x7ff) << 52 : 0xffu << 23, values[WARP_SIZE];
    uint32_t lanes = 0;
    for (int factor = 0; factor < 2; factor++) {
        slot_read(warp, op->in[factor], values);
        for (int i = 0; i < WARP_SIZE; i++)
            lanes |= (values[i] & exponent) == exponent ? lane_bit[i] : 0;
    }
    return lanes;
}

// ---- Operands ----

static void keep_operand(const Warp *warp, LaneCell cell, uint32_t lanes, size_t operand,
                         StepDetail *detail) {
    TapeDetails *details = &warp->launch->record->details;
    Slot slot = cell - CELL_FIRST_SLOT;
    if (cell <= CELL_FIRST_SLOT || slot >= warp->launch->program->slot_kinds.count ||
        details->words.count > MOST_WORDS)
        return;
    uint64_t values[WARP_SIZE];
    slot_read(warp, slot, values);
    bool is_wide = slot_kind(warp, slot) == SLOT_WIDE, is_uniform = true;
    FOR_EACH_LANE (lane, lanes)
        is_uniform &= values[lane] == values[first_lane(lanes)];
    detail->values[operand] = 1 + (uint32_t)details->words.count;
    detail->are_wide |= is_wide << operand;
    detail->are_uniform |= is_uniform << operand;
    FOR_EACH_LANE (lane, is_uniform ? lanes & -lanes : lanes)
        for (int word = 0; word <= is_wide; word++)
            LIST_PUSH(&details->words, (uint32_t)(values[lane] >> 32 * word));
}

bool details_operand(const Record *record, size_t step, size_t operand, uint32_t lane,
                     uint64_t *value) {
    const StepDetail *detail = &record->details.steps.items[step];
    if (!detail->values[operand])
        return false;
    uint32_t words = 1 + (detail->are_wide >> operand & 1);
    uint32_t rank = detail->are_uniform >> operand & 1
                        ? 0
                        : count_lanes(record->steps.items[step].lanes & ((1u << lane) - 1));
    *value = 0;
    memcpy(value, &record->details.words.items[detail->values[operand] - 1 + rank * words],
           words * sizeof(uint32_t));
    return true;
}

const SourcePlace *details_line(const Record *record, const TapeStep *step) {
    uint32_t line = record->details.steps.items[step - record->steps.items].line;
    return line ? &record->lines.items[line - 1] : NULL;
}

static Filled filling_of(const Program *program, Slot slot) {
    static const Filled firsts[] = {[VALUE_THREAD_INDEX] = FILLED_THREAD_INDEX,
                                    [VALUE_BLOCK_INDEX] = FILLED_BLOCK_INDEX,
                                    [VALUE_BLOCK_SIZE] = FILLED_BLOCK_SIZE,
                                    [VALUE_GRID_SIZE] = FILLED_GRID_SIZE,
                                    [VALUE_WARP_INDEX] = FILLED_NOT};
    LIST_FOR_EACH (preset, &program->presets)
        if (preset->slot == slot && (firsts[preset->kind] || preset->kind == VALUE_CONSTANT))
            return firsts[preset->kind] ? firsts[preset->kind] + preset->bits : FILLED_CONSTANT;
    return FILLED_NOT;
}

// The step has the other of the first two operands.
static LaneCell dropped_by(const TapeStep *step, const Op *op, const OpSite *site) {
    bool chooses = site->operands == OPERANDS_CHOICES && step->following == FOLLOW_COPIES;
    if (!step->is_zeroed && !chooses)
        return 0;
    return CELL_FIRST_SLOT + op->in[step->from[0] == CELL_FIRST_SLOT + op->in[0]];
}

void details_add_step(const Warp *warp, const Op *op) {
    Record *record = warp->launch->record;
    TapeDetails *details = &record->details;
    const TapeStep *step = LIST_LAST(&record->steps);
    const OpSite *site = op ? site_of(warp, op) : NULL;
    StepDetail detail = {0};
    if (site) {
        detail.opcode = site->instruction ? keep_once(details, site->instruction->opcode) : NULL;
        detail.line = 1 + record->first_line + site->line;
        detail.dropped = dropped_by(step, op, site);
        for (int i = 0; (site->role == ROLE_COMPARE || site->role == ROLE_POINTER_MATH) && i < 2;
             i++)
            detail.filled[i] = filling_of(warp->launch->program, op->in[i]);
    }
    if (step->kind == STEP_STORE)
        keep_operand(warp, step->to, step->lanes, 0, &detail);
    else if (step->kind == STEP_ASSIGN && step->following != FOLLOW_CONTROL)
        for (size_t i = 0; i < COUNT_OF(step->from); i++)
            keep_operand(warp, step->from[i], step->lanes, i, &detail);
    while (details->steps.count < record->steps.count)
        LIST_PUSH(&details->steps, (StepDetail){0});
    details->steps.items[record->steps.count - 1] = detail;
}
