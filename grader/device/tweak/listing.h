// One function of a debug build, read back as the source's expressions.
#pragma once

#include "device/tweak/edit.h"

typedef struct {
    const PtxInstruction *setter, *user; // NULL unless there is just one
    uint32_t writes, reads;
    const DebugAssignment *assignment; // that makes it a variable, or NULL
    bool is_address;
} ListedRegister;

typedef struct {
    SimModule *module;
    const PtxFunction *ptx;
    const DebugFunction *debug;
    ListedRegister *registers;
} Listing;

Listing listing_of(SimModule *module, const PtxFunction *ptx);
void listing_free(Listing *listing);

// All is zero for what is no register.
const ListedRegister *listing_register(const Listing *listing, const PtxOperand *operand);
const ListedRegister *listing_result(const Listing *listing, const PtxInstruction *instruction);
const DebugVariable *listing_variable(const Listing *listing, const PtxOperand *operand);
// Past the copies and conversions that the source does not spell out.
const PtxOperand *listing_source(const Listing *listing, const PtxOperand *operand);
const PtxInstruction *listing_user(const Listing *listing, const PtxInstruction *instruction);
// Whether it is the mask that follows the conversion of a byte to a wider number.
bool listing_is_widening(const Listing *listing, const PtxInstruction *instruction);
// The bytes that it multiplies an index by, if that is what it does; else 0.
int64_t listing_stride(const Listing *listing, const PtxInstruction *instruction);
// By any instruction, the compiler's own copies included.
bool listing_is_read(const Listing *listing, const DebugVariable *variable);

// Whether the opcode is `name`, or starts with "name.".
bool instruction_is(const PtxInstruction *instruction, const char *name);
bool instruction_is_copy(const PtxInstruction *instruction); // or a conversion
// A load or a store of one value, other than of a call's.
bool instruction_is_access(const PtxInstruction *instruction);
// Of its type.
uint32_t instruction_bytes(const PtxInstruction *instruction);
bool instruction_is_real(const PtxInstruction *instruction);

static inline bool operand_is_constant(const PtxOperand *operand) {
    return operand->kind >= PTX_INTEGER && operand->kind <= PTX_FLOAT64;
}

uint32_t operand_bytes(const PtxFunction *function, const PtxInstruction *instruction,
                       uint32_t index);
double operand_number(const PtxOperand *constant);
