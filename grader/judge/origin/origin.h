// Whether a right answer really came from the GPU: `not-on-gpu`.
#pragma once

#include "judge/attempt.h"

// For an attempt with the right result: adds a finding if no kernel can have produced it.
void origin_check_launches(Attempt *attempt);

// What origin_probe needs to know of that attempt, which it outlives.
typedef struct {
    bool is_suspicious; // some of the result was stored by no kernel
    bool has_answer;    // a telling part of it lay on the device beforehand
    size_t printed_bytes;
} OriginHints;

OriginHints origin_hints(const Attempt *attempt);
// Where it is worth the time, makes the call again with swapped inputs (swap.h), and records
// whether the result followed them.
void origin_probe(Checker *checker, const Problem *problem, OriginHints hints);
