// Finds an array on the device by runs of its elements, and puts another in its place. The runs may
// be cut up, padded or widened to a larger integer type.
#pragma once

#include "base/map.h"
#include "grade/check.h"

// A run of twice this many elements is always found.
enum { RUN_WINDOW = 8 };

typedef struct {
    const uint8_t *from, *to;
    size_t count, width; // of the elements
    Map windows;         // of `from`, by their hash: the first element's index
} Runs;

// Both arrays have one type and size, and must outlive `runs`. Returns false if `from` repeats
// itself, so that a run does not tell where it is from. Free it either way.
bool runs_init(Runs *runs, const Argument *from, const Argument *to);
void runs_free(Runs *runs);
// Returns how many elements it replaced.
uint64_t runs_replace(const Runs *runs, uint8_t *bytes, size_t size);
