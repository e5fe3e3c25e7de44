// An author's mistakes in describing a call, which would otherwise be blamed on the student.
#pragma once

#include "grade/check.h"

// NULL if the call is sound in itself. Else words that go on from "a call of f", which the caller
// frees.
char *call_find_slip(const Call *call);
