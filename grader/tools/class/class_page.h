// index.html: the scores in each lab, the commonest mistakes, and what needs attention.
#pragma once

#include "tools/class/attention.h"
#include "tools/class/tally.h"

// Appends the student's line of the table to `rows`.
void class_page_add_student(Text *rows, const StudentResults *student);
// `about` is a sentence on how the class was graded.
void class_page_write(const Classroom *room, const char *about, const Tallies *tallies,
                      const Attention *attention, const Text *rows);
