// The copy is decoded afresh from a module that shares all but the edited functions.
#include "device/tweak/listing.h"

#include <string.h>

enum { SPARE_REGISTERS = 16 }; // for each edit

typedef struct {
    SimKernel kernel; // first, for tweak_free_kernel
    SimModule module;
    PtxModule ptx;
} KernelCopy;

// A register that follows a variable through all of its assignments.
typedef struct {
    const Edit *edit;
    const DebugVariable *variable;
    PtxOperand value;
} Shadow;

typedef struct {
    const Tweak *tweak;
    Arena *arena;
    const PtxFunction *old;
    const DebugFunction *debug;
    PtxFunction *new;
    uint8_t *register_bytes;
    LIST(const Edit *) edits;
    LIST(Shadow) shadows;
    LIST(PtxInstruction) code;
    const PtxLocation *location;
} Rewriter;

static PtxOperand new_register(Rewriter *rewriter, uint64_t bytes) {
    rewriter->register_bytes[rewriter->new->register_count] = (uint8_t)bytes;
    return (PtxOperand){PTX_REGISTER, .index = rewriter->new->register_count++, .name = ""};
}

PRINTF_LIKE(2) static const char *say(Rewriter *rewriter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(rewriter->arena, format, arguments);
    va_end(arguments);
    return text;
}

static void put(Rewriter *rewriter, const char *opcode, const PtxOperand *operands, size_t bytes) {
    LIST_PUSH(&rewriter->code,
              (PtxInstruction){.opcode = opcode,
                               .operands = arena_copy(rewriter->arena, operands, bytes),
                               .operand_count = bytes / sizeof *operands,
                               .location = rewriter->location});
}

#define PUT(rewriter, opcode, ...)                                                                 \
    put(rewriter, opcode, (PtxOperand[]){__VA_ARGS__}, sizeof((PtxOperand[]){__VA_ARGS__}))

static void follow_assignment(Rewriter *rewriter, const DebugAssignment *assignment) {
    const char *opcode = assignment->value.kind == PTX_VARIABLE ? "ld.param" : "mov";
    LIST_FOR_EACH (shadow, &rewriter->shadows)
        if (shadow->variable == assignment->variable)
            PUT(rewriter, say(rewriter, "%s.b%d", opcode, 8 * (int)shadow->variable->type->bytes),
                shadow->value, assignment->value);
}

static const Shadow *shadow_for(const Rewriter *rewriter, const Edit *edit) {
    const Shadow *shadow = rewriter->shadows.items;
    while (shadow->edit != edit)
        shadow++;
    return shadow;
}

// ---- One edit ----

// As wide as the operand.
static PtxOperand new_value(Rewriter *rewriter, const Edit *edit, int bits) {
    PtxOperand value = edit->constant;
    if (rewriter->tweak->is_open)
        memcpy(&value.value, &rewriter->tweak->number, sizeof value.value);
    if (edit->kind == EDIT_CONSTANT)
        return value;
    const Shadow *shadow = edit->kind == EDIT_VARIABLE ? shadow_for(rewriter, edit) : NULL;
    PtxOperand result = new_register(rewriter, bits / 8);
    value = shadow ? shadow->value : (PtxOperand){PTX_NAME, .name = edit->name};
    if (edit->factor) {
        PtxOperand product = new_register(rewriter, 4);
        PUT(rewriter, "mul.lo.s32", product, value, (PtxOperand){PTX_NAME, .name = edit->factor});
        value = product;
    }
    int own_bits = shadow ? 8 * (int)shadow->variable->type->bytes : 32;
    char sign = shadow && shadow->variable->type->kind == SOURCE_SIGNED ? 's' : 'u';
    PUT(rewriter,
        own_bits == bits ? say(rewriter, "mov.b%d", bits)
                         : say(rewriter, "cvt.%c%d.%c%d", sign, bits, sign, own_bits),
        result, value);
    return result;
}

static PtxOperand new_operand(Rewriter *rewriter, const PtxInstruction *instruction,
                              const Edit *edit) {
    PtxOperand old = instruction->operands[edit->operand];
    uint32_t bytes = operand_bytes(rewriter->old, instruction, edit->operand);
    PtxOperand value = new_value(rewriter, edit, 8 * (int)bytes);
    if (!edit->joiner) {
        value.value = old.kind == PTX_REGISTER && value.kind == PTX_REGISTER
                          ? old.value
                          : value.value; // an address's offset
        return value;
    }
    PtxOperand result = new_register(rewriter, bytes);
    PUT(rewriter, edit->joiner, result, old, value);
    return result;
}

static void replace_index(Rewriter *rewriter, PtxOperand *address, const Edit *edit) {
    PtxOperand index = new_register(rewriter, 8), moved = new_register(rewriter, 8);
    const Shadow *shadow = shadow_for(rewriter, edit);
    moved.value = address->value - edit->constant.value * edit->stride;
    address->value = 0;
    PUT(rewriter, say(rewriter, "cvt.s64.s%d", 8 * (int)shadow->variable->type->bytes), index,
        shadow->value);
    PUT(rewriter, "mad.lo.s64", moved, index, (PtxOperand){PTX_INTEGER, .value = edit->stride},
        *address);
    *address = moved;
}

static void replace_call(Rewriter *rewriter, const PtxInstruction *fetch, const char *opcode) {
    const PtxInstruction *stores[MOST_ARGUMENTS];
    size_t count = call_arguments(rewriter->old, call_around(rewriter->old, fetch), stores);
    PtxOperand last_lane = {PTX_INTEGER, .value = strstr(opcode, ".up.") ? 0 : WARP_SIZE - 1};
    if (starts_with(opcode, "shfl"))
        PUT(rewriter, opcode, fetch->operands[0], stores[1]->operands[1], stores[2]->operands[1],
            last_lane, stores[0]->operands[1]);
    else if (count == 1)
        PUT(rewriter, opcode, fetch->operands[0], stores[0]->operands[1]);
    else
        PUT(rewriter, opcode, fetch->operands[0], stores[0]->operands[1], stores[1]->operands[1]);
}

static void accumulate(Rewriter *rewriter, PtxInstruction instruction, const Edit *edit) {
    bool is_store = instruction_is(&instruction, "st");
    PtxOperand own = instruction.operands[is_store];
    PtxOperand value = new_register(rewriter, operand_bytes(rewriter->old, &instruction, is_store));
    instruction.operands[is_store] = value;
    if (is_store) {
        PtxOperand before = new_register(rewriter, rewriter->register_bytes[value.index]);
        PUT(rewriter, say(rewriter, "ld%s", instruction.opcode + 2), before,
            instruction.operands[0]);
        PUT(rewriter, edit->name, value, before, own);
    }
    LIST_PUSH(&rewriter->code, instruction);
    if (!is_store)
        PUT(rewriter, edit->name, own, shadow_for(rewriter, edit)->value, value);
}

// Returns false if it has put something else in the instruction's place.
static bool change(Rewriter *rewriter, PtxInstruction *instruction, const Edit *edit) {
    PtxOperand *operands = instruction->operands, *guard;
    switch (edit->kind) {
    case EDIT_OPCODE:
        instruction->opcode = edit->name;
        return true;
    case EDIT_OFFSET:
        operands[edit->operand].value += edit->constant.value;
        return true;
    case EDIT_SUBSCRIPT:
        replace_index(rewriter, &operands[edit->operand], edit);
        return true;
    case EDIT_SWAP:
        PUT(rewriter, instruction->opcode, operands[0], operands[2], operands[1]);
        return false;
    case EDIT_KEEP:
        PUT(rewriter, say(rewriter, "mov%s", strrchr(instruction->opcode, '.')), operands[0],
            operands[edit->operand]);
        return false;
    case EDIT_STRIDE:
        PUT(rewriter, "mul.lo.s64", operands[0], operands[1], edit->constant);
        return false;
    case EDIT_CALL:
        replace_call(rewriter, &rewriter->old->instructions[edit->instruction], edit->name);
        return false;
    case EDIT_ACCUMULATE:
        accumulate(rewriter, *instruction, edit);
        return false;
    case EDIT_INVERT:
        instruction->guard = guard = arena_copy(rewriter->arena, instruction->guard, sizeof *guard);
        guard->negated = !guard->negated;
        return true;
    default:
        operands[edit->operand] = new_operand(rewriter, instruction, edit);
        return true;
    }
}

// ---- One function ----

static void copy_instruction(Rewriter *rewriter, uint32_t index) {
    PtxInstruction instruction = rewriter->old->instructions[index];
    bool stays = true;
    instruction.operands = arena_copy(rewriter->arena, instruction.operands,
                                      instruction.operand_count * sizeof *instruction.operands);
    LIST_FOR_EACH (edit, &rewriter->edits)
        if ((*edit)->instruction == index && stays)
            stays = change(rewriter, &instruction, *edit);
    if (stays)
        LIST_PUSH(&rewriter->code, instruction);
}

static void move_labels(Arena *arena, PtxOperand *operands, uint32_t count,
                        const uint32_t *starts) {
    for (PtxOperand *operand = operands; operand < operands + count; operand++) {
        if (operand->kind == PTX_LABEL)
            operand->index = starts[operand->index];
        if (!operand->item_count)
            continue;
        operand->items = arena_copy(arena, operand->items, operand->item_count * sizeof *operand);
        move_labels(arena, operand->items, operand->item_count, starts);
    }
}

static void add_registers(Rewriter *rewriter) {
    size_t count = rewriter->old->register_count;
    rewriter->new->register_bytes = rewriter->register_bytes =
        memcpy(arena_alloc(rewriter->arena, count + SPARE_REGISTERS * rewriter->edits.count),
               rewriter->old->register_bytes, count);
    LIST_FOR_EACH (each, &rewriter->edits) {
        const Edit *edit = *each;
        if (edit->kind != EDIT_VARIABLE && edit->kind != EDIT_SUBSCRIPT &&
            (edit->kind != EDIT_ACCUMULATE ||
             instruction_is(&rewriter->old->instructions[edit->instruction], "st")))
            continue;
        const DebugVariable *variable = rewriter->debug->assignments[edit->assignment].variable;
        LIST_PUSH(&rewriter->shadows,
                  (Shadow){edit, variable, new_register(rewriter, variable->type->bytes)});
    }
}

static void rewrite(Rewriter *rewriter) {
    const DebugFunction *debug = rewriter->debug;
    uint32_t *starts = xcalloc(rewriter->old->instruction_count + 1, sizeof *starts);
    add_registers(rewriter);
    for (uint32_t i = 0, next = 0; i < rewriter->old->instruction_count; i++) {
        rewriter->location = rewriter->old->instructions[i].location;
        for (; next < debug->assignment_count && debug->assignments[next].instruction <= i; next++)
            follow_assignment(rewriter, &debug->assignments[next]);
        copy_instruction(rewriter, i);
        starts[i + 1] = rewriter->code.count;
    }
    LIST_FOR_EACH (instruction, &rewriter->code)
        move_labels(rewriter->arena, instruction->operands, instruction->operand_count, starts);
    rewriter->new->instruction_count = rewriter->code.count;
    rewriter->new->instructions = arena_copy(rewriter->arena, rewriter->code.items,
                                             rewriter->code.count * sizeof(PtxInstruction));
    free(starts);
}

static KernelCopy *copy_kernel(const SimKernel *kernel) {
    KernelCopy *copy = xmalloc(sizeof *copy);
    const PtxModule *ptx = kernel->module->ptx;
    *copy = (KernelCopy){{.module = &copy->module}, *kernel->module, *ptx};
    copy->module.arena = (Arena){0};
    copy->module.ptx = &copy->ptx;
    copy->ptx.functions = arena_copy(&copy->module.arena, ptx->functions,
                                     ptx->function_count * sizeof *ptx->functions);
    copy->kernel.function = copy->ptx.functions + (kernel->function - ptx->functions);
    return copy;
}

static void edit_function(const Tweak *tweak, SimKernel *kernel, const PtxFunction *function,
                          KernelCopy **copy) {
    Rewriter rewriter = {.tweak = tweak, .old = function};
    char *key = function_key(kernel->module, function);
    for (const Edit *edit = tweak->edits; edit; edit = edit->next)
        if (equal(edit->function, key))
            LIST_PUSH(&rewriter.edits, edit);
    free(key);
    if (!rewriter.edits.count)
        return;
    rewriter.debug = debug_info_function(kernel->module, function);
    *copy = *copy ? *copy : copy_kernel(kernel);
    rewriter.arena = &(*copy)->module.arena;
    rewriter.new =
        (PtxFunction *)(*copy)->ptx.functions + (function - kernel->module->ptx->functions);
    rewrite(&rewriter);
    LIST_FREE(&rewriter.edits);
    LIST_FREE(&rewriter.shadows);
    LIST_FREE(&rewriter.code);
}

SimKernel *tweak_apply(const Tweak *tweak, SimKernel *kernel) {
    KernelCopy *copy = NULL;
    LIST_FOR_EACH (function, &kernel->program->functions)
        if (function->module == kernel->module)
            edit_function(tweak, kernel, function->ptx, &copy);
    if (copy)
        sim_kernel_info(&copy->kernel);
    return copy ? &copy->kernel : NULL;
}

void tweak_free_kernel(SimKernel *copy) {
    if (!copy)
        return;
    program_free(copy->program);
    arena_free(&copy->module->arena);
    free(copy);
}
