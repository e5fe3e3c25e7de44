#include "show/picture/canvas.h"

#include "base/utf8.h"
#include "show/writers/html.h"

#include <stdlib.h>
#include <string.h>

void canvas_fill(Canvas *canvas, int row, int column, int count, Dot dot) {
    if (row < 0 || row >= CANVAS_ROWS)
        return;
    for (int at = column < 0 ? 0 : column; at < column + count && at < CANVAS_COLUMNS; at++)
        canvas->dots[row][at] = dot;
    if (row >= canvas->height)
        canvas->height = row + 1;
}

int canvas_print(Canvas *canvas, int row, int column, int paint, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        uint32_t character = utf8_next(&at, end);
        char glyph = character >= ' ' && character <= '~' ? (char)character : '?';
        canvas_fill(canvas, row, column++, 1, (Dot){glyph, (uint8_t)paint});
    }
    free(text);
    return column;
}

static int length_of_row(const Dot *dots, int width, bool has_colour) {
    int length = width < CANVAS_COLUMNS ? width : CANVAS_COLUMNS;
    while (length > 0 && dots[length - 1].glyph <= ' ' &&
           !(has_colour && dots[length - 1].paint > PAINT_DIM))
        length--;
    return length;
}

// Collects the glyphs from `at` on that have one paint, and returns how many they are.
static int take_run(const Dot *dots, int at, int length, char run[CANVAS_COLUMNS + 1]) {
    int count = 0;
    for (; at + count < length && dots[at + count].paint == dots[at].paint; count++)
        run[count] = (char)(dots[at + count].glyph ? dots[at + count].glyph : ' ');
    run[count] = '\0';
    return count;
}

// Both colours are set, so that it reads on a dark terminal and on a light one.
static void append_colours(Text *out, int paint) {
    static const int pastels[BLOCK_PAINTS] = {117, 222, 151, 183, 110, 187};
    enum { BLACK = 16, RED = 160, WHITE = 231, DARKEST_GREY = 232 };
    int grey = DARKEST_GREY + paint - PAINT_GREY;
    if (paint == PAINT_DIM)
        text_append(out, "\033[2m");
    else if (paint == PAINT_MISTAKE)
        text_printf(out, "\033[1;38;5;%d;48;5;%dm", WHITE, RED);
    else if (paint < PAINT_GREY)
        text_printf(out, "\033[38;5;%d;48;5;%dm", BLACK, pastels[paint - PAINT_BLOCK]);
    else
        text_printf(out, "\033[38;5;%d;48;5;%dm", grey, grey);
}

void canvas_append_text(Text *out, const Terminal *terminal, int indent, const Canvas *canvas) {
    char run[CANVAS_COLUMNS + 1];
    for (int row = 0; row < canvas->height; row++) {
        const Dot *dots = canvas->dots[row];
        int length = length_of_row(dots, terminal->width - indent, terminal->has_colour);
        text_printf(out, "%*s", length ? indent : 0, "");
        for (int at = 0; at < length;) {
            bool is_painted = terminal->has_colour && dots[at].paint != PAINT_NONE;
            if (is_painted)
                append_colours(out, dots[at].paint);
            at += take_run(dots, at, length, run);
            text_printf(out, "%s%s", run, is_painted ? "\033[0m" : "");
        }
        text_append(out, "\n");
    }
}

void canvas_append_html(Text *out, const Canvas *canvas) {
    static const char *const classes[PAINT_GREY] = {NULL, "muted", "mistake", "b0", "b1",
                                                    "b2", "b3",    "b4",      "b5"};
    char run[CANVAS_COLUMNS + 1];
    text_append(out, "<pre class=\"drawing\">\n");
    for (int row = 0; row < canvas->height; row++) {
        const Dot *dots = canvas->dots[row];
        for (int at = 0, length = length_of_row(dots, CANVAS_COLUMNS, true); at < length;) {
            const char *css_class = dots[at].paint < PAINT_GREY ? classes[dots[at].paint] : NULL;
            at += take_run(dots, at, length, run);
            if (css_class)
                html_element(out, "span", css_class, "%s", run);
            else
                html_append(out, run);
        }
        text_append(out, "\n");
    }
    text_append(out, "</pre>\n");
}
