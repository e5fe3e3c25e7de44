// "Did you mean": the known word that is nearest to a mistyped one.
#pragma once

#include <stddef.h>

// Set `typed`, leave the rest zero, and offer every known word.
typedef struct {
    const char *typed;
    const char *best; // NULL while no word is near enough
    size_t distance;
} Suggestion;

// Considers `word`; if it is the nearest so far, `meaning` (borrowed) becomes the best.
void suggestion_offer(Suggestion *suggestion, const char *word, const char *meaning);
