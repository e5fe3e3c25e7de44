#include "judge/why/named_constants.h"

#include "base/text.h"

#include <string.h>

static bool is_in_constant_declaration(const Tokens *tokens, size_t at) {
    for (; at > 0 && !strchr(";{}()", *tokens->items[at - 1].start); at--)
        if (token_is(tokens, at - 1, "const") || token_is(tokens, at - 1, "constexpr"))
            return true;
    return false;
}

NamedConstants named_constants_of(const Tokens *tokens) {
    NamedConstants constants = {0};
    for (size_t name = 1; name < tokens->count; name++) {
        bool is_macro = token_is(tokens, name - 1, "define");
        size_t first = name + 2 - is_macro, digits = first + token_is(tokens, first, "-");
        if (digits + 1 >= tokens->count || !isdigit((unsigned char)*tokens->items[digits].start))
            continue;
        const Token *next = &tokens->items[digits + 1];
        NamedConstant constant = {tokens->items[name], .start = tokens->items[first].start};
        char *end;
        constant.value = strtol(constant.start, &end, 10);
        constant.end = end;
        if (!is_word_byte(*end) &&
            (is_macro ? next->line > constant.name.line
                      : token_is(tokens, name + 1, "=") && strchr(";,", *next->start) &&
                            is_in_constant_declaration(tokens, name)))
            LIST_PUSH(&constants, constant);
    }
    return constants;
}

const NamedConstant *named_constant_at(const NamedConstants *constants, const Token *token) {
    LIST_FOR_EACH (constant, constants)
        if (token_hash(&constant->name) == token_hash(token))
            return constant;
    return NULL;
}

char *named_constant_changed(const char *source, const NamedConstant *constant, long value) {
    return xformat("%.*s%ld%s", (int)(constant->start - source), source, value, constant->end);
}
