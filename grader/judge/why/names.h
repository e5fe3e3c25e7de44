// Words for threads, elements and sets of elements.
#pragma once

#include "judge/why/explanation.h"

typedef LIST(size_t) Indices;

// Sorts them, and drops repeats.
void indices_tidy(Indices *indices);
// Of tidy ones: "a[3]", "b[0..3][1]", "in[0, 256, ..., 1024]". `columns` is 0 for a vector.
void name_elements(Text *out, const char *array, size_t columns, const Indices *indices);
void name_element(Text *out, const char *array, size_t columns, size_t index);

const char *name_array(const RecordedArray *array);
// Adds the elements that the part covers.
void indices_add_part(Indices *indices, ArrayPart part);
// "d_a[3]", or a parameter's or a single variable's name.
void name_part(Text *out, ArrayPart part);
// By the caller's name, if it has one.
void name_upload(Text *out, const Telling *telling, const LineageNode *upload);

// ": 5 < n is false, with n = 5", if that is known.
void name_comparison(Text *out, const Condition *condition);
void name_block(Text *out, const Record *record, RecordedThread thread);
// "thread 3 of block 1", or "thread (3, 0) of block (1, 2)".
void name_thread(Text *out, const Record *record, RecordedThread thread);
// Makes it the finding's thread.
void name_blame_thread(Explanation *explanation, const Record *record, RecordedThread thread);
