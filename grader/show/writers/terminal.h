// Text for a terminal or a pipe: width, colour, and keeping other people's text harmless.
#pragma once

#include "base/text.h"

#include <stdio.h>

typedef struct {
    int width; // in columns
    bool has_colour;
} Terminal;

typedef enum { INK_BOLD, INK_DIM, INK_RED, INK_GREEN, INK_YELLOW, INK_BLUE } Ink;

// Colour only on a terminal that is not dumb, without NO_COLOR. A pipe is 80 columns wide.
Terminal terminal_of(FILE *stream);
// Writes the text to standard output, and frees it.
void print_and_free(Text *text);

// Appends `text` with control characters, reordering marks and invalid UTF-8 spelled out (\x1b),
// so that it cannot move the cursor or pass for ours. Newlines stay; tabs become spaces.
void terminal_append_safe(Text *out, const char *text);
void terminal_append_safe_bytes(Text *out, const char *bytes, size_t length);
// Formats, makes safe and colours.
void terminal_append_inked(Text *out, const Terminal *terminal, Ink ink, const char *format, ...)
    PRINTF_LIKE(4);
// Appends safe text and a newline, starting on the current line, with every line indented and
// broken between words. A line of `text` that starts with a space is kept whole.
void terminal_append_wrapped(Text *out, const Terminal *terminal, int indent, const char *text);
// Appends safe lines unbroken, each after `prefix`.
void terminal_append_quoted(Text *out, const char *prefix, const char *bytes, size_t length);
// Appends the first line of `text`, safely, cut to `columns` with "..." if it is wider.
void terminal_append_clipped(Text *out, const char *text, int columns);
// How many of the bytes of one line fit into `columns`, once they are made safe.
size_t terminal_fitting(const char *bytes, size_t length, int columns);
// The column at which the next character of `out` would stand, from 0.
int terminal_column(const Text *out);
int terminal_count_lines(const char *text);
