// Grades a whole class: reads the download, grades what is new, and writes the reports.
#pragma once

#include "tools/class/classroom.h"

// Returns the exit status.
int class_grade(const Classroom *room);
