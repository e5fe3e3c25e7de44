// Why one element has its value: what `cudalab why` prints, and a wrong result's finding says.
#pragma once

#include "base/arena.h"
#include "device/record/absences.h"
#include "host/runtime/session.h"

// What one source line did for the value.
typedef struct {
    const char *heading; // "In matmul_kernel" or "On the host"; rows under one heading are adjacent
    SourcePlace place;   // may be nowhere
    const char *text;
} StoryRow;

// One input array: "b[1][0..3]".
typedef struct {
    const char *name;
    const char *used, *needed; // NULL where that could not be found out
    bool differs;              // in a way that runs have shown to matter
} InputRow;

// Its strings are in its arena. A zeroed one is empty.
typedef struct {
    Arena strings;
    const char *element;
    const char *opening; // a sentence with its value
    bool is_wrong;

    // In the finding's `message`, what was seen to be wrong; NULL if nothing was. Its thread is
    // the one that stored the value, or that should have.
    Finding finding;
    size_t launch;      // of that thread, from 0
    const char *author; // a sentence on who stored it; NULL if no kernel did
    const char *remedy; // a sentence on the change that makes it right, or NULL; see remedy.h
    SourcePlace remedy_place, other_remedy_place; // the second may be to blame as well
    const char *formula;
    bool suspects_formula; // the right inputs go in, and no one of them in a way that is plainly
                           // wrong
    bool is_copy;          // of another input than it should be, which says little about why
    bool is_turned_away;   // the kernel's own code kept its threads from storing it
    int condition_line;    // of the condition that the message names, or 0
    bool is_fetch;         // from a texture, so that the formula has its coordinates
    LIST(InputRow) inputs;
    LIST(StoryRow) story; // from the last step back to the first
    const char *limit;    // a sentence, if something cut it short
} Explanation;

void explanation_free(Explanation *explanation);
const char *explanation_say(Explanation *explanation, const char *format, ...) PRINTF_LIKE(2);
// The same for a text, which it frees.
const char *explanation_take(Explanation *explanation, Text *text);
// `place` may be NULL.
SourcePlace explanation_keep_place(Explanation *explanation, const SourcePlace *place);

// Consecutive elements of one of the caller's arrays.
typedef struct {
    const char *name;
    size_t columns; // 0 for a vector
    size_t first, count;
} CallersPart;

// How a lineage is put into words.
typedef struct {
    const Record *record;
    const Lineage *lineage;
    Session *session; // that made the record
    // May be NULL. Returns false unless the caller has a name for the upload.
    bool (*name_upload)(const void *context, const LineageNode *upload, CallersPart *part);
    const void *context;
} Telling;

// Fills in the author, the finding's thread, the formula and the story.
void explanation_tell(Explanation *explanation, const Telling *telling);
// The store or atomic whose value the root is, or NULL.
const LineageNode *lineage_author(const Lineage *lineage);
// Past all that only passes a value on. NULL for a constant.
const LineageNode *lineage_origin(const Lineage *lineage, const LineageNode *node);
const LineageNode *lineage_origin_of(const Lineage *lineage, const LineageSource *source);
// The root's origin. Of two halves that were packed for one store, that of its own.
const LineageNode *lineage_last_step(const Lineage *lineage);
// Whether an array that the host sent goes into it as data.
bool lineage_has_input(const Lineage *lineage, const LineageNode *node);
// Whether any thread of that one's block has a step in it, or may have.
bool lineage_has_block(const Lineage *lineage, RecordedThread thread);
