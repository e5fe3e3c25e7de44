// Columns of text, each as wide as it needs.
#pragma once

#include "base/words.h"
#include "show/writers/terminal.h"

#include <stdint.h>

// Add cells row by row, the headings first. All columns but the last are aligned right; the last
// is cut to the terminal's width. If the others leave no room, a row takes several lines.
typedef struct {
    size_t columns;
    Words cells;
} Table;

void table_add_count(Table *table, uint64_t count);   // 1,048,576
void table_add_seconds(Table *table, double seconds); // 12.3 us
// Appends the table, and empties it.
void table_append(Text *out, const Terminal *terminal, int indent, Table *table);
