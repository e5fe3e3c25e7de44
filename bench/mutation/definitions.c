#include "definitions.h"

static Definition directive_at(const Tokens *tokens, size_t hash) {
    size_t end = hash + 1;
    while (end < tokens->count && (tokens->items[end].line == tokens->items[end - 1].line ||
                                   token_is(tokens, end - 1, "\\")))
        end++;
    bool is_macro = token_is(tokens, hash + 1, "define") && hash + 2 < end;
    return (Definition){.first = hash, .end = end, .name = is_macro ? hash + 2 : hash};
}

// `namespace name {` and `extern "C" {` only wrap definitions.
static bool opens_a_scope(const Tokens *tokens, size_t first, size_t brace) {
    return token_is(tokens, first, "namespace") || token_is(tokens, brace - 1, "\"C\"");
}

static Definition definition_at(const Tokens *tokens, size_t first) {
    if (token_is(tokens, first, "#"))
        return directive_at(tokens, first);
    Definition found = {.first = first, .name = first};
    bool is_named = false;
    size_t at = first;
    for (; at < tokens->count && !token_is(tokens, at, ";") && !token_is(tokens, at, "}"); at++) {
        char mark = *tokens->items[at].start;
        if (mark == '{' && opens_a_scope(tokens, first, at))
            break;
        // The last parenthesis before the body, since __launch_bounds__ has one too.
        if (mark == '(' && !is_named)
            found.parameters = at;
        is_named |= mark == '=' || mark == '[' || mark == '{';
        if (!is_named && mark != '(' && token_is_name(tokens, at))
            found.name = at;
        if (mark == '(' || mark == '[' || mark == '{')
            at = tokens_closing(tokens, at);
        if (mark == '{')
            break;
    }
    found.end = at < tokens->count ? at + 1 : tokens->count;
    return found;
}

static void reach(const Tokens *tokens, Definitions *all, Definition *from) {
    from->is_reached = true;
    for (size_t at = from->first; at < from->end; at++)
        LIST_FOR_EACH (other, all)
            if (!other->is_reached && token_is_name(tokens, at) &&
                token_hash(&tokens->items[at]) == token_hash(&tokens->items[other->name]))
                reach(tokens, all, other);
}

static bool is_entry_point(const Tokens *tokens, const Definition *definition, const Lab *lab) {
    LIST_FOR_EACH (entry_point, &lab->entry_points)
        if (definition->parameters && token_is(tokens, definition->name, entry_point->name))
            return true;
    return false;
}

Definitions definitions_graded(const Tokens *tokens, const Lab *lab) {
    Definitions all = {0}, graded = {0};
    for (size_t at = 0; at < tokens->count; at = LIST_LAST(&all)->end)
        LIST_PUSH(&all, definition_at(tokens, at));
    LIST_FOR_EACH (definition, &all) {
        if (is_entry_point(tokens, definition, lab)) {
            definition->first = tokens_closing(tokens, definition->parameters) + 1;
            reach(tokens, &all, definition);
        }
    }
    LIST_FOR_EACH (definition, &all)
        if (definition->is_reached)
            LIST_PUSH(&graded, *definition);
    LIST_FREE(&all);
    return graded;
}
