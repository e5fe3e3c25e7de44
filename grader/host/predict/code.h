// A kernel's machine code, and how often each part of it runs.
//
// The simulator counts PTX, but ptxas unrolls loops, merges loads, expands divisions and turns
// branches into guards. It does say which line of PTX each instruction came from. So a stretch of
// machine code that holds four copies of a line runs a quarter as often as that line did.
#pragma once

#include "device/sample/sample.h"
#include "host/predict/sass.h"

#define NO_OP UINT32_MAX

// What a branch skips, or a loop repeats. Stretches nest; the first is the whole kernel.
typedef struct {
    uint32_t start, end, parent;
    bool is_loop;
    bool has_call;
    LIST(struct Witness) witnesses; // private
} Stretch;

typedef struct {
    SassInstruction sass;
    uint32_t stretch; // the innermost
    uint32_t op;      // in a sample of the kernel, or NO_OP
} CodeInstruction;

typedef struct {
    int registers;
    uint32_t frame_bytes;
    LIST(CodeInstruction) instructions;
    LIST(Stretch) stretches; // each before those in it
    size_t op_count;
} MachineCode;

// Any sample of the kernel will do.
MachineCode code_new(const CubinKernel *kernel, const Sample *sample);
void code_free(MachineCode *code);

// How often each stretch runs when `warps` warps run each operation `executions` times, which this
// uses up. The caller frees the result.
double *code_count(const MachineCode *code, double *executions, double warps);
