// Every small change that can be made to the graded code of a solution.
#pragma once

#include "lab/lab.h"

typedef enum {
    MUTATION_BARRIER,
    MUTATION_GUARD,
    MUTATION_STATEMENT,
    MUTATION_OPERATOR,
    MUTATION_BOUND,
    MUTATION_CONSTANT,
    MUTATION_TYPE,
    MUTATION_INDEX,
    MUTATION_ARGUMENT,
} MutationKind;

typedef struct {
    // The definition, and the line as a word diff: "add: if (i [-<-]{+<=+} n) {". A second of the
    // same name ends in " #2". Comments, blank space and other lines do not affect it.
    char *name;
    char *source; // the whole changed file
    MutationKind kind;
    uint64_t lot; // drawn from the name
    size_t turn;  // its place among those of its kind, by lot
} Mutant;

typedef LIST(Mutant) Mutants;

// The kinds take turns, so that the first few are a sample of them all.
Mutants mutants_of(const char *source, const Lab *lab);
const Mutant *mutants_find(const Mutants *mutants, const char *name);
void mutants_free(Mutants *mutants);
