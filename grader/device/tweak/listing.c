#include "device/tweak/listing.h"

#include <string.h>

enum { MOST_COPIES = 16, LONGEST_CALL = 256 };

bool instruction_is(const PtxInstruction *instruction, const char *name) {
    return starts_with(instruction->opcode, name) &&
           !strcspn(instruction->opcode + strlen(name), ".");
}

bool instruction_is_copy(const PtxInstruction *instruction) {
    return instruction->operand_count == 2 &&
           (instruction_is(instruction, "mov") || starts_with(instruction->opcode, "cvt"));
}

bool instruction_is_access(const PtxInstruction *instruction) {
    return (instruction_is(instruction, "ld") || instruction_is(instruction, "st")) &&
           instruction->operand_count == 2 && !strstr(instruction->opcode, ".param");
}

uint32_t instruction_bytes(const PtxInstruction *instruction) {
    const char *type = strrchr(instruction->opcode, '.');
    return type && type[1] ? (uint32_t)strtoul(type + 2, NULL, 10) / 8 : 0;
}

uint32_t operand_bytes(const PtxFunction *function, const PtxInstruction *instruction,
                       uint32_t index) {
    const PtxOperand *operand = &instruction->operands[index];
    if (operand->kind == PTX_REGISTER)
        return function->register_bytes[operand->index];
    return instruction_is(instruction, "shl") || instruction_is(instruction, "shr")
               ? 4
               : instruction_bytes(instruction);
}

bool instruction_is_real(const PtxInstruction *instruction) {
    return ends_with(instruction->opcode, ".f32") || ends_with(instruction->opcode, ".f64");
}

double operand_number(const PtxOperand *constant) {
    float single;
    double wide;
    memcpy(&single, &constant->value, sizeof single);
    memcpy(&wide, &constant->value, sizeof wide);
    return constant->kind == PTX_FLOAT32   ? single
           : constant->kind == PTX_FLOAT64 ? wide
                                           : (double)constant->value;
}

char *function_key(const SimModule *module, const PtxFunction *function) {
    return xformat("%s %td", module->digest.hex, function - module->ptx->functions);
}

// ---- Calls ----

static bool is_passing(const PtxInstruction *instruction, const char *opcode) {
    return instruction_is(instruction, opcode) && instruction->operand_count == 2;
}

const PtxInstruction *call_around(const PtxFunction *function, const PtxInstruction *instruction) {
    bool passes = is_passing(instruction, "st.param");
    const char *opcode = passes ? "st.param" : "ld.param";
    ptrdiff_t first = instruction - function->instructions, at = first;
    while (at >= 0 && at < function->instruction_count && labs(at - first) < LONGEST_CALL &&
           is_passing(&function->instructions[at], opcode))
        at += passes ? 1 : -1;
    bool is_call = at != first && at >= 0 && at < function->instruction_count &&
                   instruction_is(&function->instructions[at], "call");
    return is_call ? &function->instructions[at] : NULL;
}

size_t call_arguments(const PtxFunction *function, const PtxInstruction *call,
                      const PtxInstruction *stores[MOST_ARGUMENTS]) {
    const PtxInstruction *store = call;
    size_t count = 0;
    while (store > function->instructions && call - store < LONGEST_CALL &&
           is_passing(store - 1, "st.param"))
        store--;
    for (; store < call && count < MOST_ARGUMENTS; store++)
        if (!store->operands->value)
            stores[count++] = store;
    return count;
}

const char *call_callee(const PtxInstruction *call) {
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (call->operands[i].kind != PTX_LIST)
            return call->operands[i].kind == PTX_NAME ? call->operands[i].name : "";
    return "";
}

// ---- Registers ----

const ListedRegister *listing_register(const Listing *listing, const PtxOperand *operand) {
    static const ListedRegister none;
    return operand && operand->kind == PTX_REGISTER ? &listing->registers[operand->index] : &none;
}

static bool has_result(const PtxInstruction *instruction) {
    return instruction->operand_count > 1 && !instruction_is(instruction, "st") &&
           !instruction_is(instruction, "red") && !instruction_is(instruction, "cp");
}

const ListedRegister *listing_result(const Listing *listing, const PtxInstruction *instruction) {
    return listing_register(listing, has_result(instruction) ? instruction->operands : NULL);
}

const DebugVariable *listing_variable(const Listing *listing, const PtxOperand *operand) {
    const DebugAssignment *assignment = listing_register(listing, operand)->assignment;
    return assignment ? assignment->variable : NULL;
}

const PtxOperand *listing_source(const Listing *listing, const PtxOperand *operand) {
    for (int i = 0; i < MOST_COPIES; i++) {
        const ListedRegister *held = listing_register(listing, operand);
        if (held->assignment || !held->setter || !instruction_is_copy(held->setter) ||
            equal(operand->name, "%SP"))
            break;
        operand = &held->setter->operands[1];
    }
    return operand;
}

const PtxInstruction *listing_user(const Listing *listing, const PtxInstruction *instruction) {
    for (int i = 0; i < MOST_COPIES && instruction && instruction_is_copy(instruction); i++) {
        const ListedRegister *result = listing_result(listing, instruction);
        if (result->assignment || !result->user)
            break;
        instruction = result->user;
    }
    return instruction;
}

bool listing_is_widening(const Listing *listing, const PtxInstruction *instruction) {
    if (!instruction_is(instruction, "and") || instruction->operand_count != 3)
        return false;
    const PtxInstruction *setter = listing_register(listing, &instruction->operands[1])->setter;
    return instruction->operands[2].value == UINT8_MAX && setter && instruction_is(setter, "cvt");
}

int64_t listing_stride(const Listing *listing, const PtxInstruction *instruction) {
    const ListedRegister *result = listing_result(listing, instruction);
    if (instruction->operand_count != 3 || instruction->operands[2].kind != PTX_INTEGER ||
        result->assignment || !result->user || !instruction_is(result->user, "add") ||
        !listing_result(listing, result->user)->is_address)
        return 0;
    int64_t number = instruction->operands[2].value;
    return instruction_is(instruction, "shl")   ? INT64_C(1) << (number & 31)
           : instruction_is(instruction, "mul") ? number
                                                : 0;
}

// Two variables can share a register, which then has the name of the first.
bool listing_is_read(const Listing *listing, const DebugVariable *variable) {
    for (size_t i = 0; i < listing->debug->assignment_count; i++) {
        const DebugAssignment *assignment = &listing->debug->assignments[i];
        if (assignment->variable == variable &&
            (assignment->value.kind == PTX_INTEGER ||
             listing_register(listing, &assignment->value)->reads))
            return true;
    }
    for (const ListedRegister *held = listing->registers;
         held < listing->registers + listing->ptx->register_count; held++)
        if (held->reads && held->assignment && held->assignment->variable == variable)
            return true;
    return false;
}

static void note_operand(Listing *listing, const PtxInstruction *instruction,
                         const PtxOperand *operand, bool is_written) {
    for (uint32_t i = 0; i < operand->item_count; i++)
        note_operand(listing, instruction, &operand->items[i], is_written);
    if (operand->kind != PTX_REGISTER)
        return;
    ListedRegister *held = &listing->registers[operand->index];
    if (is_written)
        held->setter = held->writes++ ? NULL : instruction;
    else
        held->user = held->reads++ ? NULL : instruction;
}

static void name_register(Listing *listing, const PtxOperand *operand,
                          const DebugAssignment *assignment) {
    if (operand->kind != PTX_REGISTER || listing->registers[operand->index].assignment)
        return;
    listing->registers[operand->index].assignment = assignment;
    listing->registers[operand->index].is_address =
        assignment->variable->type->kind == SOURCE_POINTER;
}

// A kernel's parameters are described where they lie, and not where they are loaded to.
static void name_registers(Listing *listing) {
    const PtxFunction *ptx = listing->ptx;
    for (size_t i = 0; i < listing->debug->assignment_count; i++) {
        const DebugAssignment *assignment = &listing->debug->assignments[i];
        name_register(listing, &assignment->value, assignment);
        if (assignment->value.kind != PTX_VARIABLE ||
            assignment->variable->type->kind == SOURCE_STRUCT)
            continue;
        for (const PtxInstruction *load = ptx->instructions;
             load < ptx->instructions + ptx->instruction_count; load++)
            if (is_passing(load, "ld.param") && load->operands[1].kind == PTX_VARIABLE &&
                load->operands[1].index == assignment->value.index)
                name_register(listing, load->operands, assignment);
    }
}

static void mark_address(Listing *listing, const PtxOperand *operand) {
    if (operand->kind == PTX_REGISTER)
        listing->registers[operand->index].is_address = true;
}

// An address comes first in the sum that moves it.
static void find_addresses(Listing *listing) {
    uint32_t count = listing->ptx->instruction_count;
    for (uint32_t i = 0; i < 2 * count; i++) {
        const PtxInstruction *at =
            &listing->ptx->instructions[i < count ? count - 1 - i : i - count];
        if (instruction_is_access(at))
            mark_address(listing, &at->operands[instruction_is(at, "ld")]);
        bool moves =
            at->operand_count > 1 && (instruction_is(at, "mov") || instruction_is(at, "add"));
        if (instruction_is_copy(at) && instruction_is(at, "cvta"))
            mark_address(listing, at->operands);
        if (moves && listing_result(listing, at)->is_address)
            mark_address(listing, &at->operands[1]);
        if (moves && listing_register(listing, &at->operands[1])->is_address)
            mark_address(listing, at->operands);
    }
}

Listing listing_of(SimModule *module, const PtxFunction *ptx) {
    Listing listing = {module, ptx, debug_info_function(module, ptx),
                       xcalloc(ptx->register_count + 1, sizeof *listing.registers)};
    for (const PtxInstruction *at = ptx->instructions;
         at < ptx->instructions + ptx->instruction_count; at++) {
        for (uint32_t i = 0; i < at->operand_count; i++)
            note_operand(&listing, at, &at->operands[i], i == 0 && has_result(at));
        if (at->guard)
            note_operand(&listing, at, at->guard, false);
    }
    name_registers(&listing);
    find_addresses(&listing);
    return listing;
}

void listing_free(Listing *listing) {
    free(listing->registers);
}
