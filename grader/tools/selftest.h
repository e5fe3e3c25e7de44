// Tests the labs themselves.
#pragma once

#include "tools/workbench.h"

typedef struct {
    bool solutions, tuned_solutions, starters, mistakes;
    bool allows_edited_starters; // in a student's checkout, they are the work
} SelftestParts;

// Tests the chosen labs, prints a line for each file, and returns the exit status.
int selftest_run(Workbench *bench, SelftestParts parts);
// Notes in lab.json that the lab's file, as it is now, is an untouched starter.
void selftest_record_starter(Lab *lab);
