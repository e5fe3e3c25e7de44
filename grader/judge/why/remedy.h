// Looks for the one line to blame by experiment: the call is made again and again, each time with
// one small change to a kernel, a launch or a named constant. A change counts only if it makes the
// whole result right, on other inputs too, and in the calls that the check would have made next.
// Where changes to several lines each do that, it names them all.
#pragma once

#include "judge/checker.h"
#include "judge/why/explanation.h"

// For a call that is skipped because its check has failed.
void remedy_keep_later_call(Checker *checker, const Call *call);
// Returns false if it finds none. Else that is the explanation's `remedy`.
bool remedy_find(Checker *checker, const Suspect *suspect, Explanation *explanation);
