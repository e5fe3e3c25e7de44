// Where a student stands in each lab, and what to do next.
#pragma once

#include "judge/grade.h"
#include "show/writers/terminal.h"

// Set the first three, leave the rest zero, and call progress_load.
typedef struct {
    const GradeOptions *options;
    Catalog *catalog;
    const CourseFile *course_file;

    // One for each file. Only the status, the score and the first finding's id and line are sure to
    // be there, since they may be remembered ones.
    Verdicts standings;
    Text note; // about stored progress that cannot be used
} Progress;

// Grades, on the simulator, only the files that have changed since their last verdict.
void progress_load(Progress *progress, const Submissions *files);
void progress_free(Progress *progress);
// Takes a new verdict on the file at `index`, and remembers it.
void progress_update(Progress *progress, size_t index, const Verdict *verdict);

size_t progress_passed(const Progress *progress);
// The index of the lab in hand: the one whose folder we are in, else the failing one that was saved
// last, else the first that has not passed, else the last.
size_t progress_current(const Progress *progress);
// The first lab after `index`, going round, that has not passed; `index` if there is none.
size_t progress_next(const Progress *progress, size_t index);
