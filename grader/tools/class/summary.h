// Writes all that people read from what the store holds: grades.csv, the reports, the class page,
// attention.txt, moved.csv and the gradebook's copy.
#pragma once

#include "tools/class/classroom.h"

// Ends the program if the overrides or the gradebook cannot be used. For before the long wait.
void summary_check_inputs(const Classroom *room);
// Also prints the gist. Returns the exit status.
int summary_write(const Classroom *room);
