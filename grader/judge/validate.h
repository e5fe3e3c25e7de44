// Catches an author's slips in a call, which would otherwise be blamed on the student.
#pragma once

#include "judge/checker.h"

// Breaks the checker, and returns false, unless the call is sound and fits its entry point.
bool validate_call(Checker *checker, const Call *call);
