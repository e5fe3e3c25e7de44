// Shows the little Markdown that lessons use in a terminal.
#pragma once

#include "show/writers/terminal.h"

// Paragraphs and "- " items are wrapped to the terminal's width, headings are bold, and fenced code
// is indented. The marks for `code` and **bold** are dropped.
void markdown_append(Text *out, const Terminal *terminal, const char *markdown);
