// A short page about each kind of finding, with a wrong and a right example.
#pragma once

#include "base/finding.h"
#include "show/writers/terminal.h"

// The page's Markdown: a title, a paragraph that sums it up, more text, "## Wrong" and "## Right".
const char *explain_page(FindingId id);

void explain_append_page(Text *out, const Terminal *terminal, FindingId id);
// Every id with its summary.
void explain_append_list(Text *out, const Terminal *terminal);

// Finds the id however it was copied or typed: "[Out of bounds]", "out_of_bounds". If there is
// none, returns false and sets `nearest` to the likeliest id, or to NULL.
bool explain_find(const char *typed, FindingId *id, const char **nearest);
