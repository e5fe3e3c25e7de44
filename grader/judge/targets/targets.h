// Grades technique: a call's targets (check.h), and whether the kernels are the student's own.
#pragma once

#include "judge/attempt.h"

// For an attempt with the right result. Passes or fails each target's check, and keeps the
// findings in the checker's `misses`. Returns whether a first try has missed.
bool targets_judge(const Attempt *attempt);
// Adds a finding to the attempt if a library's kernels did its job.
void targets_check_own_kernels(Attempt *attempt);
// Adds that finding instead, if `finding` is about a call of a library that the simulator lacks.
bool targets_refuse_library(const Attempt *attempt, const Finding *finding, Findings *findings);
