// What a search has found, put into words.
#pragma once

#include "judge/why/explanation.h"

// A change that has made every call right.
typedef struct {
    int odds;
    SourcePlace place;
    const char *subject, *words; // "the launch on line 9", and what changes there
    bool leaves_value_unused;
} Cure;

// One for each line, and the likeliest first.
typedef LIST(Cure) Cures;

// Fills in the remedy and its places. `later` calls came out right besides the failing one.
void cures_conclude(const Cures *cures, size_t later, bool is_asked, Explanation *explanation);
