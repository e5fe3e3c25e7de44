// The labs in a folder, and the names that people call them by.
#pragma once

#include "grade/lab.h"

typedef LIST(Lab *) LabList;

typedef struct {
    LabList labs;   // in order of their ids
    LabList others; // those that were named by a path outside the folder
} Course;

// Loads every FOLDER/*/lab.json. Fails only if the folder cannot be read or holds no lab.
bool course_open(Course *course, const char *folder, Text *error);
void course_free(Course *course);

// By "2", "02", "vector-add", "02-vector-add", or the path of a lab's folder or of a file in it.
// The course owns the lab. NULL if there is none, with a suggestion in `error`.
Lab *course_find(Course *course, const char *name, Text *error);
// The lab that a file is meant for, by its name or its folder's; NULL if that does not tell.
Lab *course_guess(const Course *course, const char *path);
