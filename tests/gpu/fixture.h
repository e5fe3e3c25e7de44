// The stock labs, for tests that call the grader's functions.
#pragma once

#include "grade/course.h"
#include "toolchain/paths.h"

extern Toolchain toolchain;
extern Course course;

void open_course(void);
