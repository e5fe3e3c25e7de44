// Tries each thing that grading needs, and says how to mend what does not work.
#pragma once

#include "show/writers/terminal.h"

// Prints a row for each as it goes, and returns how many are broken. `labs_folder` may be NULL.
int doctor_examine(const Terminal *terminal, const char *labs_folder);
