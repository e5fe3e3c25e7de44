#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("cudalab: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

static void *or_die(void *memory) {
    if (!memory)
        die("out of memory");
    return memory;
}

void *xmalloc(size_t size) {
    return or_die(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size) {
    return or_die(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size) {
    return or_die(realloc(memory, size ? size : 1));
}

char *xstrdup(const char *text) {
    return text ? or_die(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length) {
    return or_die(strndup(text, length));
}

char *xvformat(const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        die("out of memory");
    return text;
}

char *xformat(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return text;
}
