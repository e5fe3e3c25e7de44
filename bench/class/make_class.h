// Makes up a class from the solutions of the first track.
#pragma once

#include "lab/catalog.h"

typedef enum {
    FLAW_NONE,
    FLAW_CRASH,
    FLAW_MEMORY_FLOOD,
    FLAW_ENDLESS_KERNEL,
    FLAW_ENDLESS_HOST_LOOP,
    FLAW_OUTPUT_FLOOD, // endless too
    FLAW_COUNT,
} Flaw;

// Files of different numbers differ in their code, so no cache takes one for another. The caller
// frees the text.
char *make_file(const Lab *lab, int number, Flaw flaw);
// Every tenth has one, of each kind in turn.
Flaw flaw_of(int number, int lab_index);
// A Canvas download in which student s has file s % distinct of each lab.
void make_download(const char *path, const LabList *labs, int students, int distinct);
