// The functions, constants and macros of a file that grading runs.
#pragma once

#include "host/build/tokens.h"
#include "lab/lab.h"

// Indexes of tokens. `parameters` is a function's opening parenthesis, or else 0.
typedef struct {
    size_t first, end, name, parameters;
    bool is_reached;
} Definition;

typedef LIST(Definition) Definitions;

// Those that the lab's entry points reach by name, which leaves out main() and what only it uses.
// An entry point begins at its body, since its heading is not the student's to choose.
Definitions definitions_graded(const Tokens *tokens, const Lab *lab);
