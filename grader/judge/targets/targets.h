// Grades technique: a call's targets (grade/targets.h).
#pragma once

#include "judge/attempt.h"

// For an attempt on the simulator with the right result. Passes or fails each target's check, and
// keeps the findings in the checker's `misses`. Returns whether a first try has missed.
//
// Where the plain counters leave a doubt, it makes the call again with a record, after which the
// attempt's `result` is gone.
bool targets_judge(const Attempt *attempt);
