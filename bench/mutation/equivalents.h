// A solution's mutants that keep the lab's rules, and so are right to pass.
#pragma once

#include "base/words.h"
#include "lab/lab.h"

// Beside the solution. It has a mutant's name on each line, and under a name, or several, an
// indented reason.
#define EQUIVALENTS_FILE "equivalent.txt"

// Adds the names. A lab without the file has none. False if it is unreadable or a reason is
// missing.
bool equivalents_read(const Lab *lab, Words *names, Text *error);
