// What nvcc's code shows of a frame's parts. It puts all of a function's local variables in one
// array, but takes the address of each by an "add.u64" of its offset to %SP or %SPL, and adds any
// index to that afterwards.
#include "device/decode/decode.h"

enum { MAX_DEFINITION_STEPS = 8, MAX_SEARCHED_INSTRUCTIONS = 1024, MAX_PRINTED = 64 };

static bool is_frame_register(const PtxOperand *operand) {
    return operand->kind == PTX_REGISTER &&
           (equal(operand->name, "%SP") || equal(operand->name, "%SPL"));
}

static bool takes_address(const PtxInstruction *instruction, uint32_t *offset) {
    const PtxOperand *operands = instruction->operands;
    if (instruction->operand_count != 3 || !is_frame_register(&operands[1]) ||
        operands[2].kind != PTX_INTEGER || (uint64_t)operands[2].value >= MAX_FRAME_BYTES ||
        !equal(instruction->opcode, "add.u64"))
        return false;
    *offset = (uint32_t)operands[2].value;
    return true;
}

// ---- Local variables ----

static int compare_offsets(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

// Keeps the largest, which are the arrays.
static void offer_span(Function *function, FrameSpan span) {
    FrameSpan *smallest = &function->locals[1];
    for (FrameSpan *each = smallest; each < function->locals + LOCAL_TAGS; each++)
        smallest = each->size < smallest->size ? each : smallest;
    if (span.size > smallest->size)
        *smallest = span;
}

static void find_variables(const PtxFunction *ptx, Function *function) {
    function->locals[0] = (FrameSpan){0, function->local_bytes};
    uint32_t arrays = 0;
    for (uint32_t i = 0; i < ptx->variable_count; i++)
        arrays += ptx->variables[i].space == PTX_LOCAL;
    if (arrays != 1)
        return;
    LIST(uint32_t) starts = {0};
    for (uint32_t i = 0, offset; i < ptx->instruction_count; i++)
        if (takes_address(&ptx->instructions[i], &offset) && offset < function->local_bytes)
            LIST_PUSH(&starts, offset);
    LIST_PUSH(&starts, function->local_bytes);
    qsort(starts.items, starts.count, sizeof *starts.items, compare_offsets);
    for (size_t i = 1; i < starts.count; i++)
        offer_span(function,
                   (FrameSpan){starts.items[i - 1], starts.items[i] - starts.items[i - 1]});
    LIST_FREE(&starts);
}

static uint32_t frame_on_gpu(const Decoder *decoder, const Function *function) {
    char *copy = xformat("$%s$%s", decoder->kernel->function->name, function->ptx->name);
    const uint64_t *bytes = map_find_name(&function->module->frames, copy);
    bytes = bytes ? bytes : map_find_name(&function->module->frames, function->ptx->name);
    free(copy);
    return bytes && *bytes < MAX_FRAME_BYTES ? (uint32_t)*bytes : 0;
}

void frames_describe(Decoder *decoder, Function *function) {
    find_variables(function->ptx, function);
    function->gpu_frame_bytes = frame_on_gpu(decoder, function);
}

static uint64_t tag_at(const Decoder *decoder, uint32_t offset) {
    const FrameSpan *locals = decoder->program->functions.items[decoder->function].locals;
    for (uint64_t tag = 1; tag < LOCAL_TAGS; tag++)
        if (locals[tag].size && locals[tag].offset == offset)
            return tag;
    return 0;
}

bool decode_local_address(Decoder *decoder) {
    uint32_t offset;
    if (!takes_address(decoder->instruction, &offset))
        return false;
    uint64_t tagged = tag_at(decoder, offset) << LOCAL_TAG_SHIFT | offset;
    emit_arithmetic(decoder, "add.u64", operand_target(decoder, operand_at(decoder, 0), ALU_U64),
                    operand_source(decoder, operand_at(decoder, 1), ALU_U64),
                    register_constant(decoder, tagged, SLOT_WIDE));
    return true;
}

// ---- printf's arguments, which are stored in a local variable just before the call ----

static bool is_store(const PtxInstruction *instruction) {
    return starts_with(instruction->opcode, "st.") && instruction->operand_count == 2;
}

// The only instruction that writes the register, or NULL.
static const PtxInstruction *definition_of(Decoder *decoder, const PtxOperand *operand) {
    enum { SEVERAL = -1 };
    const PtxFunction *ptx = decoder->ptx;
    if (!decoder->definitions) {
        decoder->definitions = xcalloc(ptx->register_count, sizeof *decoder->definitions);
        for (uint32_t i = 0; i < ptx->instruction_count; i++) {
            const PtxInstruction *each = &ptx->instructions[i];
            const PtxOperand *result =
                each->operand_count && !is_store(each) ? each->operands : NULL;
            for (uint32_t k = 0; result && (k == 0 || k < result->item_count); k++) {
                const PtxOperand *item = result->item_count ? &result->items[k] : result;
                if (item->kind == PTX_REGISTER)
                    decoder->definitions[item->index] =
                        decoder->definitions[item->index] ? SEVERAL : (int32_t)i + 1;
            }
        }
    }
    int32_t number = operand->kind == PTX_REGISTER ? decoder->definitions[operand->index] : 0;
    return number > 0 ? &ptx->instructions[number - 1] : NULL;
}

static bool is_constant(Decoder *decoder, const PtxOperand *operand) {
    const PtxInstruction *definition = definition_of(decoder, operand);
    if (definition && definition->operand_count == 2 && starts_with(definition->opcode, "mov."))
        operand = &definition->operands[1];
    return operand->kind == PTX_INTEGER;
}

// Where an address is among the locals, if that is fixed.
static bool find_local_offset(Decoder *decoder, const PtxOperand *address, uint64_t *offset) {
    *offset = address->value;
    for (int step = 0; step < MAX_DEFINITION_STEPS && !is_frame_register(address); step++) {
        const PtxInstruction *definition = definition_of(decoder, address);
        if (!definition || definition->operand_count < 2)
            return false;
        const char *opcode = definition->opcode;
        if (definition->operand_count == 3 && definition->operands[2].kind == PTX_INTEGER &&
            (starts_with(opcode, "add.") || starts_with(opcode, "or.")))
            *offset += definition->operands[2].value;
        else if (!starts_with(opcode, "cvta.") && !starts_with(opcode, "mov."))
            return false;
        address = &definition->operands[1];
    }
    return is_frame_register(address);
}

static void add_stored(Decoder *decoder, const PtxInstruction *store, uint64_t offset,
                       PrintedValues *values) {
    AluType type;
    if (!alu_type_parse(strrchr(store->opcode, '.') + 1, &type))
        return;
    const PtxOperand *stored = &store->operands[1];
    uint32_t bytes = (uint32_t)alu_type_bytes(type);
    for (uint32_t i = 0; i == 0 || i < stored->item_count; i++, offset += bytes)
        if (values->count < MAX_PRINTED && offset < MAX_PRINTED * sizeof(double))
            values->items[values->count++] = (PrintedValue){
                (uint32_t)offset, bytes, type == ALU_F64,
                is_constant(decoder, stored->item_count ? &stored->items[i] : stored)};
}

// Before any of these, the variable's place may have been another's.
static bool ends_search(const PtxInstruction *instruction) {
    static const char *const opcodes[] = {"bra", "brx", "call", "ret", "exit", "ld.local"};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (starts_with(instruction->opcode, opcodes[i]))
            return true;
    return strstr(instruction->opcode, "ld.volatile") != NULL;
}

const PrintedValues *frames_find_printed(Decoder *decoder, const PtxOperand *parameter) {
    PrintedValues *values = NULL;
    uint64_t start = 0, offset;
    FrameSpan span = {0};
    for (const PtxInstruction *at = decoder->instruction;
         at > decoder->ptx->instructions && !ends_search(--at) &&
         decoder->instruction - at < MAX_SEARCHED_INSTRUCTIONS;) {
        if (!is_store(at))
            continue;
        const PtxOperand *address = at->operands;
        if (values && find_local_offset(decoder, address, &offset) && offset - start < span.size) {
            add_stored(decoder, at, offset - start, values);
        } else if (!values && address->kind == PTX_VARIABLE && address->index == parameter->index) {
            if (!find_local_offset(decoder, &at->operands[1], &start) || start >= MAX_FRAME_BYTES)
                return NULL;
            span =
                decoder->program->functions.items[decoder->function].locals[tag_at(decoder, start)];
            span.size = span.offset == start ? span.size : 0;
            values = arena_alloc(&decoder->program->arena,
                                 sizeof *values + MAX_PRINTED * sizeof *values->items);
        }
    }
    return values;
}
