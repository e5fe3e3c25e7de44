// Whether the kernels are the student's own, where a lab asks for that: `library-call`.
#pragma once

#include "judge/attempt.h"

// Adds a finding to the attempt if a library's kernels did its job.
void libraries_check_kernels(Attempt *attempt);
// Adds that finding instead, if `finding` is about a call of a library that the simulator lacks.
bool libraries_refuse(const Attempt *attempt, const Finding *finding, Findings *findings);
