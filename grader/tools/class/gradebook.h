// Fills one column of a course site's gradebook. All its other bytes stay as they are.
#pragma once

#include "base/map.h"
#include "tools/class/sheet.h"

#include <jansson.h>

// One row below the header.
typedef struct {
    const Row *row;
    bool is_student; // rather than "Points Possible" or a totals line
    char *student;   // whose work matched, or NULL
    char *also;      // a second one's, which leaves the row as it is
    bool has_score;
    double score;
} GradebookRow;

typedef struct {
    Sheet sheet;
    int column;
    int canvas_id, participant, username, group, status; // columns, or -1
    double max_score;                                    // as the gradebook has it, or 0
    char decimal_mark;
    LIST(GradebookRow) rows;
    Map index; // by "KIND:VALUE": the first row with it
    Arena keys;
} Gradebook;

// Call gradebook_free whatever this returns.
bool gradebook_open(Gradebook *book, const char *path, const char *column, Text *error);
void gradebook_free(Gradebook *book);

// Gives `score`, or NULL for none, to the rows of the student with that site, name and id. False if
// there are none. `doubt` may get a sentence either way.
bool gradebook_enter(Gradebook *book, const json_t *student, const double *score, Text *doubt);
// Whether the copy has a new score in the row. An excused student's stays excused.
bool gradebook_fills(const Gradebook *book, const GradebookRow *row);
// Who the row is about, for a message. The caller frees it.
char *gradebook_describe(const Gradebook *book, const GradebookRow *row);
void gradebook_write(const Gradebook *book, Text *copy);

// For gradebook_open: finds the columns that tell who a row is about, and indexes them.
void gradebook_index(Gradebook *book);
