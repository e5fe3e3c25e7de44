// A change to one PTX instruction. It holds no pointer into the module, which it may outlive.
#pragma once

#include "device/decode/program.h"
#include "device/tweak/tweak.h"

typedef enum {
    EDIT_CONSTANT,   // the operand becomes `constant`
    EDIT_BUILT_IN,   // the special register `name`
    EDIT_VARIABLE,   // the variable of the function's assignment `assignment`
    EDIT_OFFSET,     // an address moves by `constant` bytes
    EDIT_SUBSCRIPT,  // the variable of `assignment`, for the index `constant` with that `stride`
    EDIT_OPCODE,     // the instruction becomes `name`
    EDIT_SWAP,       // of its two inputs
    EDIT_KEEP,       // the result is just the operand
    EDIT_STRIDE,     // of an index: `constant` bytes
    EDIT_CALL,       // what it gets from a call, the instruction `name` makes from the arguments
    EDIT_ACCUMULATE, // `name` combines its value with the one that it replaces
    EDIT_INVERT,     // the guard
} EditKind;

struct Edit {
    EditKind kind;
    uint32_t instruction, operand;
    PtxOperand constant;
    const char *name;
    const char *factor; // of an EDIT_BUILT_IN: another one, or NULL
    const char *joiner; // for the first three: the opcode that joins it to the old operand, or NULL
    uint32_t assignment;
    int64_t stride;
    const char *function; // as function_key has it
    Edit *next;
};

// The same in another run of the program only if the code is. The caller frees it.
char *function_key(const SimModule *module, const PtxFunction *function);

enum { MOST_ARGUMENTS = 16 };

// The call whose result the instruction fetches, or the one that it passes an argument to; or NULL.
const PtxInstruction *call_around(const PtxFunction *function, const PtxInstruction *instruction);
// The first store to each of its parameters, as far as they are found. Returns their number.
size_t call_arguments(const PtxFunction *function, const PtxInstruction *call,
                      const PtxInstruction *stores[MOST_ARGUMENTS]);
// Mangled; "" for a call through a pointer.
const char *call_callee(const PtxInstruction *call);
