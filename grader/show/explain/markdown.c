#include "show/explain/markdown.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Text *out;
    const Terminal *terminal;
    Text paragraph; // the lines read so far, joined
    int indent;
    bool is_in_code;
} Writer;

static void add_words(Writer *writer, const char *line) {
    bool is_quoted = false;
    if (writer->paragraph.length)
        text_append(&writer->paragraph, " ");
    for (const char *at = line + strspn(line, " "); *at; at++) {
        if (*at == '`')
            is_quoted = !is_quoted;
        else if (!is_quoted && starts_with(at, "**"))
            at++;
        else
            text_append_bytes(&writer->paragraph, at, 1);
    }
}

static void end_paragraph(Writer *writer) {
    if (writer->paragraph.length)
        terminal_append_wrapped(writer->out, writer->terminal, writer->indent,
                                text_string(&writer->paragraph));
    text_free(&writer->paragraph);
    writer->indent = 0;
}

static void add_line(Writer *writer, const char *line) {
    bool is_fence = starts_with(line, "```"), is_item = starts_with(line, "- ");
    if (is_fence || is_item || !*line || *line == '#')
        end_paragraph(writer);

    if (is_fence) {
        writer->is_in_code = !writer->is_in_code;
    } else if (!*line) {
        text_append(writer->out, "\n");
    } else if (writer->is_in_code) {
        terminal_append_quoted(writer->out, "    ", line, strlen(line));
    } else if (*line == '#') {
        terminal_append_inked(writer->out, writer->terminal, INK_BOLD, "%s\n",
                              line + strspn(line, "# "));
    } else if (is_item) {
        text_append(writer->out, "-");
        writer->indent = 2;
        add_words(writer, line + 2);
    } else {
        add_words(writer, line);
    }
}

void markdown_append(Text *out, const Terminal *terminal, const char *markdown) {
    Writer writer = {.out = out, .terminal = terminal};
    char *lines = xstrdup(markdown);
    for (char *rest = lines; rest && *rest;)
        add_line(&writer, strsep(&rest, "\n"));
    end_paragraph(&writer);
    free(lines);
}
