// Makes calls again with the program built by nvcc -G, which describes its variables.
#pragma once

#include "judge/checker.h"

enum { DEBUGGING_SLOWDOWN = 6 }; // so many times the instructions are allowed

// With a verdict of its own, which is thrown away.
typedef struct {
    Checker checker;
    Verdict spare;
    HostProgram program;
    Words options;
} Debugging;

// Returns false if the program cannot be built so. The caller closes it either way.
bool debugging_open(Debugging *debugging, const Checker *usual, const Verdict *verdict);
void debugging_close(Debugging *debugging);

// An observed call, to the `debugger` of the checker's observer.
void debugging_offer(const Checker *checker, CallView view);
