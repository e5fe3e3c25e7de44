// Tests the labs themselves.
#pragma once

#include "cli/grading.h"

typedef struct {
    bool solutions, tuned_solutions, starters, mistakes;
    bool allows_edited_starters; // in a student's checkout, they are the work
} SelftestParts;

// Tests the chosen labs, prints a line for each file, and returns the exit status.
int selftest_run(Workbench *bench, SelftestParts parts);
