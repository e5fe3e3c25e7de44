// Just enough of the Itanium mangling to call a kernel or an array what its author does.
#include "device/ptx/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
} Identifier;

// identifier = length text. Returns what follows it, or NULL.
static const char *read_identifier(const char *at, Identifier *identifier) {
    if (!isdigit((unsigned char)*at))
        return NULL;
    char *text;
    size_t length = strtoul(at, &text, 10);
    if (!length || strnlen(text, length) < length)
        return NULL;
    *identifier = (Identifier){text, length};
    return text + length;
}

// A function's local is "_ZZ" function "E" identifier ["_" discriminator].
static void find_local(const char *mangled, Identifier *found) {
    for (const char *at = mangled; (at = strchr(at, 'E')); at++) {
        Identifier identifier;
        const char *rest = read_identifier(at + 1, &identifier);
        if (rest && (!*rest || *rest == '_'))
            *found = identifier;
    }
}

// Anything else is "_Z" ["N"] ["L"] identifier..., of which the last is the name itself.
static void find_global(const char *at, Identifier *found) {
    bool is_nested = *at == 'N';
    at += is_nested;
    do
        at = read_identifier(at + (*at == 'L'), found);
    while (at && is_nested);
}

const char *ptx_source_name(Arena *arena, const char *mangled) {
    Identifier found = {mangled, strlen(mangled)};
    if (starts_with(mangled, "_ZZ"))
        find_local(mangled, &found);
    else if (starts_with(mangled, "_Z"))
        find_global(mangled + 2, &found);
    return arena_string(arena, found.text, found.length);
}
