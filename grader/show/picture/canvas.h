// A small grid of ASCII characters to draw on. Paint only repeats what the characters say.
#pragma once

#include "show/writers/terminal.h"

#include <stdint.h>

enum { CANVAS_ROWS = 40, CANVAS_COLUMNS = 100, BLOCK_PAINTS = 6, GREY_PAINTS = 24 };

typedef enum {
    PAINT_NONE,
    PAINT_DIM,
    PAINT_MISTAKE,
    PAINT_BLOCK,                             // the first of BLOCK_PAINTS
    PAINT_GREY = PAINT_BLOCK + BLOCK_PAINTS, // the darkest of GREY_PAINTS
} Paint;

typedef struct {
    char glyph; // 0 for none
    uint8_t paint;
} Dot;

// A zeroed canvas is empty. What falls outside it is dropped.
typedef struct {
    Dot dots[CANVAS_ROWS][CANVAS_COLUMNS];
    int height;
} Canvas;

void canvas_fill(Canvas *canvas, int row, int column, int count, Dot dot);
// Returns the column after the text. A character that is not ASCII becomes '?'.
int canvas_print(Canvas *canvas, int row, int column, int paint, const char *format, ...)
    PRINTF_LIKE(5);
void canvas_append_text(Text *out, const Terminal *terminal, int indent, const Canvas *canvas);
void canvas_append_html(Text *out, const Canvas *canvas);
