#include "show/writers/html.h"

#include "show/writers/terminal.h"

#include <stdlib.h>
#include <string.h>

extern const unsigned char page_style[];

static const char *entity_of(char character) {
    switch (character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

void html_append_bytes(Text *out, const char *bytes, size_t length) {
    Text safe = {0};
    terminal_append_safe_bytes(&safe, bytes, length);
    for (const char *at = text_string(&safe); *at;) {
        size_t plain = strcspn(at, "&<>\"'");
        text_append_bytes(out, at, plain);
        at += plain;
        if (*at)
            text_append(out, entity_of(*at++));
    }
    text_free(&safe);
}

void html_append(Text *out, const char *text) {
    html_append_bytes(out, text, strlen(text));
}

void html_element(Text *out, const char *tag, const char *css_class, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    if (css_class)
        text_printf(out, "<%s class=\"%s\">", tag, css_class);
    else
        text_printf(out, "<%s>", tag);
    html_append(out, text);
    text_printf(out, "</%s>", tag);
    free(text);
}

void html_page_begin(Text *out, const char *title) {
    text_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    html_element(out, "title", NULL, "%s", title);
    text_printf(out, "\n<style>\n%s</style>\n</head>\n<body>\n<main>\n", (const char *)page_style);
}

void html_page_end(Text *out) {
    text_append(out, "</main>\n</body>\n</html>\n");
}
