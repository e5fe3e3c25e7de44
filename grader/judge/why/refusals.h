// The condition that kept a thread from an access. The call is made again, and at each branch the
// threads work out where the accesses on the other way would have gone.
#pragma once

#include "judge/why/inquest.h"

// Its strings are the explanation's.
typedef struct {
    SourcePlace place; // of the condition; nowhere if there is none
    RecordedThread by;
    const char *comparison; // as from name_comparison
    size_t wanted;          // an index among those that were asked about
    bool is_astray;         // the access would not have been the right one either
} Refusal;

// A read that would have brought something to the element.
typedef struct {
    Stay stay;
    size_t index, columns; // of the input, if the stay is that of a matrix as it was sent
    int line;              // that it must be on, or 0
    bool is_lone; // any thread will do, and not just one that has a part in the element or would
                  // have
} WantedRead;

Refusal refusal_of_read(Inquest *inquest, const WantedRead *wanted, size_t count);
// Of the element, in an array that got these stores.
Refusal refusal_of_store(Inquest *inquest, const RecordedAccesses *stores);
// Of a store to the part, by a thread of the holder's block.
Refusal refusal_of_handing_on(Inquest *inquest, ArrayPart part, RecordedThread holder);
// " The condition on line 9 kept thread 3 of block 0 from `deed`: 3 < n is false, with n = 3."
void refusal_append(Text *out, const Inquest *inquest, const Refusal *refusal, const char *deed);
