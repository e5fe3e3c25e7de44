// A small course of the test's own, in course/, made with `cudalab new-lab`.
#pragma once

#include "base/files.h"
#include "support/support.h"

#define STARTER "labs/1-first/first.cu"
#define SEED "271828182"

// It has the labs 1-first and 2-second, of which the first is on, and a seed.
void make_course(void);
void set_course_labs(const char *json_list);
const char *first_solution(void);

// Runs a shell command in a folder of the test's, with cudalab on PATH.
Ran shell(const char *folder, const char *command);
// The same for one that must succeed.
Ran shell_ok(const char *folder, const char *command);

const char *text_at(const char *name);
bool exists(const char *name);
