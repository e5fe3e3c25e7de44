// Scores that differ from those last reported.
#pragma once

#include "tools/class/attention.h"

// Notes the student's, and saves their scores as reported.
void moved_note(const StudentResults *student);
// Lists what has been noted, by a run that was cut short too. `labs` gets their ids.
void moved_list(Attention *attention, Words *labs);
// Adds that to moved.csv, which keeps every run's, and forgets it.
void moved_commit(void);
