// What became of an input that does not reach the element: the parts of conclude_fate.
#pragma once

#include "judge/why/inquest.h"

typedef struct {
    InputElement input;
    const LineageNode *neighbour; // the read of the nearest element that did go in; may be NULL
    int line;                     // of that, or 0
    Fate fate;
    const LineageNode
        *drop;         // the step of the element's that got it and kept nothing of it, or NULL
    bool is_in_others; // of the element's array
} Missing;

typedef struct {
    Inquest *inquest;
    const Lineage *lineage;
    const Record *record;
    Text *text;
    Missing missing[CHECK_MAX_ARGUMENTS];
    size_t count;
    SourcePlace blamed;
    FindingCause cause;
} Account;

// `place` may be NULL. Returns true, for the caller to pass on.
bool account_blame(Account *account, const SourcePlace *place);
void account_name_input(Account *account, const char *before, const Missing *missing);
// " in[3] got as far as line 9, which stored it in tile[3]."
void account_name_stay(Account *account, const Missing *missing, const Stay *stay);

// Each goes on with the text, or returns false and leaves it alone if it has nothing to say.

// ---- fate_unread.c ----

bool tell_unsent(Account *account, const Missing *missing);
bool tell_refusal(Account *account); // of a read, of any of the inputs
bool tell_kept_back(Account *account, const Missing *missing);
bool tell_unread(Account *account, const Missing *missing);
bool tell_left_lying(Account *account, const Missing *missing);

// ---- fate_dropped.c ----

bool tell_overwritten(Account *account, const Missing *missing);
bool tell_computed_zero(Account *account, const Missing *missing);
bool tell_dropped(Account *account, const Missing *missing);

// ---- fate_astray.c ----

bool tell_dead_end(Account *account, const Missing *missing);
bool tell_elsewhere(Account *account, const Missing *missing);
