#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void text_append_bytes(Text *text, const void *bytes, size_t length) {
    if (!text->data || text->length + length >= text->capacity) {
        text->capacity = 2 * text->length + length + 64;
        text->data = xrealloc(text->data, text->capacity);
    }
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *formatted = xvformat(format, arguments);
    va_end(arguments);
    text_append(text, formatted);
    free(formatted);
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

char *text_take(Text *text) {
    char *contents = text->data ? text->data : xstrdup("");
    *text = (Text){0};
    return contents;
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

bool equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}
