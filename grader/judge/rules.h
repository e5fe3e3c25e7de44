// A lab's launch rules (LaunchRules in check.h). Findings go to the attempt.
#pragma once

#include "judge/attempt.h"

typedef struct {
    Dim3 grid, block;
    CallSite site;
    size_t index; // among the call's launches
} LaunchShape;

// The rules that the shape alone decides. False if the launch breaks one and is too large to run.
bool rules_check_launch(Attempt *attempt, LaunchShape shape);
// Where a lab allows several launches, its shape is for those that print.
void rules_check_printing_launch(Attempt *attempt, LaunchShape shape);
// The rules on who writes which element, once the result is right and the stores are matched.
void rules_check_elements(Attempt *attempt);

// "4 blocks of 256 threads", or "2 x 3 blocks of 16 x 16 threads". The caller frees it.
char *rules_describe_shape(Dim3 grid, Dim3 block);
