#include "host/build/quick/declarations.h"

#include "base/map.h"
#include "base/text.h"

#include <string.h>

typedef enum {
    WORD_PLAIN,
    WORD_KEYWORD,   // never a declared name; the names of namespaces count too
    WORD_ATTRIBUTE, // may follow a declared name, and what it has in parentheses declares nothing
    WORD_CLASS_KEY,
    WORD_CLASS, // the name of a class or an enumeration
} WordKind;

typedef struct {
    Declarations *found;
    const Tokens *tokens;
    Map kinds;            // of words
    Map pragmas;          // the tokens that follow a pragma which belongs to them
    size_t namespace_end; // of the outermost one so far

    // Of the declaration being read.
    bool is_understood, has_parameters, has_class_key, is_enum, is_operator;
    bool is_in_value; // after `=` or among base classes, where nothing is declared
} Reader;

static void add_words(Reader *reader, const char *words, WordKind kind) {
    Tokens tokens = tokens_of(words);
    LIST_FOR_EACH (token, &tokens)
        *map_slot(&reader->kinds, token_hash(token)) = kind;
    LIST_FREE(&tokens);
}

static WordKind kind_at(const Reader *reader, size_t at) {
    const uint64_t *kind = token_is_name(reader->tokens, at)
                               ? map_find(&reader->kinds, token_hash(&reader->tokens->items[at]))
                               : NULL;
    return kind ? (WordKind)*kind : WORD_PLAIN;
}

static void set_kind(Reader *reader, size_t at, WordKind kind) {
    *map_slot(&reader->kinds, token_hash(&reader->tokens->items[at])) = kind;
}

static char first_byte(const Reader *reader, size_t at) {
    return at < reader->tokens->count ? *reader->tokens->items[at].start : '\0';
}

static bool is_any_of(const Reader *reader, size_t at, const char *punctuation) {
    return first_byte(reader, at) && strchr(punctuation, first_byte(reader, at));
}

static bool is_lone_colon(const Reader *reader, size_t at) {
    const char *start = reader->tokens->items[at].start;
    return start[0] == ':' && start[1] != ':' && (at == 0 || start[-1] != ':');
}

static size_t past_attributes(const Reader *reader, size_t at) {
    for (;;) {
        if (kind_at(reader, at) == WORD_ATTRIBUTE)
            at = is_any_of(reader, at + 1, "(") ? tokens_closing(reader->tokens, at + 1) + 1
                                                : at + 1;
        else if (is_any_of(reader, at, "[") && is_any_of(reader, at + 1, "["))
            at = tokens_closing(reader->tokens, at) + 1;
        else
            return at;
    }
}

// A `<` that is a comparison finds no partner.
static size_t past_angles(Reader *reader, size_t open) {
    int depth = 0;
    for (size_t at = open; at < reader->tokens->count && !is_any_of(reader, at, ";{}"); at++) {
        if (is_any_of(reader, at, "(["))
            at = tokens_closing(reader->tokens, at);
        depth += is_any_of(reader, at, "<") - is_any_of(reader, at, ">");
        if (depth == 0)
            return at + 1;
    }
    reader->is_understood = false;
    return open + 1;
}

static bool can_be_name(const Reader *reader, size_t at) {
    WordKind kind = kind_at(reader, at);
    return token_is_name(reader->tokens, at) && (kind == WORD_PLAIN || kind == WORD_CLASS);
}

// type = "typename" ["::"] name [angles] {"::" ["template"] name [angles]}
static size_t past_dependent_type(Reader *reader, size_t at) {
    do {
        at += token_is(reader->tokens, at, "typename");
        while (is_any_of(reader, at, ":") || token_is(reader->tokens, at, "template"))
            at++;
        at += token_is_name(reader->tokens, at);
        at = is_any_of(reader, at, "<") ? past_angles(reader, at) : at;
    } while (is_any_of(reader, at, ":"));
    return at;
}

// A word that another word, `*` or `&` follows is a type in use.
static void read_word(Reader *reader, size_t at) {
    size_t next = past_attributes(reader, at + 1);
    if (kind_at(reader, at) == WORD_CLASS_KEY) {
        reader->has_class_key = true;
        reader->is_enum |= token_is(reader->tokens, at, "enum");
        if (can_be_name(reader, next))
            set_kind(reader, next, WORD_CLASS);
    }
    if (!can_be_name(reader, at) || reader->is_operator || reader->is_in_value)
        return;
    if (is_any_of(reader, next, "<"))
        next = past_attributes(reader, past_angles(reader, next));
    if (!token_is_name(reader->tokens, next) && !is_any_of(reader, next, "*&"))
        LIST_PUSH(&reader->found->names, at);
}

// operator = "operator" symbol "(" parameters ")"
static size_t read_operator(Reader *reader, size_t at, size_t first_name) {
    size_t open = at + 2;
    while (first_byte(reader, open) && !is_any_of(reader, open, "(;"))
        open++;
    size_t close = tokens_closing(reader->tokens, open);
    reader->found->names.count = first_name;
    for (size_t i = open; i < close; i++)
        if (kind_at(reader, i) == WORD_CLASS)
            LIST_PUSH(&reader->found->names, i);
    // A member, as in `Class::operator+`, goes with its class and not with its parameters.
    reader->is_understood &= !is_any_of(reader, at - 1, ":") && !reader->is_operator;
    reader->is_operator = reader->has_parameters = true;
    return close + 1;
}

// `(*name)(...)` and `(name)(...)` hold a declared name; other parentheses hold parameters.
static size_t read_parenthesis(Reader *reader, size_t open) {
    size_t close = tokens_closing(reader->tokens, open);
    if (is_any_of(reader, open + 1, "*&") || is_any_of(reader, close + 1, "(["))
        for (size_t i = open; i < close && !reader->is_operator; i++)
            if (can_be_name(reader, i))
                LIST_PUSH(&reader->found->names, i);
    reader->has_parameters = true;
    return close + 1;
}

static size_t read_braces(Reader *reader, size_t open, bool *has_ended) {
    size_t close = tokens_closing(reader->tokens, open);
    if (reader->is_enum && !reader->has_parameters)
        for (size_t i = open + 1; i < close; i++)
            if (is_any_of(reader, i - 1, "{,") && can_be_name(reader, i))
                LIST_PUSH(&reader->found->names, i);
    reader->is_in_value = false;
    bool is_body = reader->has_parameters || !reader->has_class_key;
    *has_ended = is_body && !is_any_of(reader, close + 1, ";,{(");
    return close + 1;
}

// Returns the token after it.
static size_t read_declaration(Reader *reader, size_t at) {
    size_t first_name = reader->found->names.count;
    for (bool has_ended = false; !has_ended && at < reader->tokens->count;) {
        size_t next = past_attributes(reader, at);
        if (next > at) {
            at = next;
        } else if (token_is(reader->tokens, at, "operator")) {
            at = read_operator(reader, at, first_name);
        } else if (token_is(reader->tokens, at, "typename")) {
            at = past_dependent_type(reader, at);
        } else if (is_any_of(reader, at, "<")) {
            at = past_angles(reader, at);
        } else if (is_any_of(reader, at, "(")) {
            at = read_parenthesis(reader, at);
        } else if (is_any_of(reader, at, "[")) {
            at = tokens_closing(reader->tokens, at) + 1;
        } else if (is_any_of(reader, at, "{")) {
            at = read_braces(reader, at, &has_ended);
        } else {
            has_ended = is_any_of(reader, at, ";");
            if (is_any_of(reader, at, "=,") || is_lone_colon(reader, at))
                reader->is_in_value = !is_any_of(reader, at, ",");
            read_word(reader, at++);
        }
    }
    return at < reader->tokens->count ? at : reader->tokens->count;
}

static size_t add_declaration(Reader *reader, size_t first) {
    Declarations *found = reader->found;
    reader->is_understood = true;
    reader->has_parameters = reader->has_class_key = reader->is_enum = reader->is_operator = false;
    reader->is_in_value = false;
    Declaration declaration = {.first = first,
                               .first_name = found->names.count,
                               .is_global = first >= reader->namespace_end};
    declaration.end = read_declaration(reader, first);
    for (size_t i = first; i < declaration.end && reader->pragmas.count; i++)
        reader->is_understood &= !map_find(&reader->pragmas, i);
    if (!reader->is_understood)
        found->names.count = declaration.first_name;
    declaration.names_end = found->names.count;
    LIST_PUSH(&found->all, declaration);
    return declaration.end;
}

// scope = ("extern" string | ["inline"] "namespace" [name] attributes) "{"
// Returns the token after the brace, or 0 if no scope opens here.
static size_t past_scope_opening(Reader *reader, size_t at) {
    if (token_is(reader->tokens, at, "extern") && is_any_of(reader, at + 1, "\""))
        return is_any_of(reader, at + 2, "{") ? at + 3 : 0;
    at += token_is(reader->tokens, at, "inline");
    if (!token_is(reader->tokens, at, "namespace"))
        return 0;
    at = past_attributes(reader, at + 1);
    while (token_is_name(reader->tokens, at) || is_any_of(reader, at, ":")) {
        if (token_is_name(reader->tokens, at))
            set_kind(reader, at, WORD_KEYWORD);
        at = past_attributes(reader, at + 1);
    }
    if (!is_any_of(reader, at, "{"))
        return 0;
    if (at >= reader->namespace_end)
        reader->namespace_end = tokens_closing(reader->tokens, at);
    return at + 1;
}

// Those that set a mode for what follows can stay when their neighbours go.
static bool is_binding_pragma(const char *line) {
    return starts_with(line, "#pragma") && !starts_with(line, "#pragma GCC diagnostic") &&
           !starts_with(line, "#pragma GCC visibility") && !starts_with(line, "#pragma nv_diag");
}

static void drop_directives(Reader *reader, Tokens *tokens) {
    size_t kept = 0;
    int directive_line = 0, previous_line = 0;
    LIST_FOR_EACH (token, tokens) {
        if (*token->start == '#' && token->line != previous_line) {
            directive_line = token->line;
            if (is_binding_pragma(token->start))
                *map_slot(&reader->pragmas, kept) = true;
        }
        previous_line = token->line;
        if (token->line != directive_line)
            tokens->items[kept++] = *token;
    }
    tokens->count = kept;
}

Declarations declarations_of(const char *source) {
    Declarations found = {.tokens = tokens_of(source)};
    Reader reader = {.found = &found, .tokens = &found.tokens};
    drop_directives(&reader, &found.tokens);
    add_words(&reader,
              "bool char const default delete double extern false float inline int long namespace "
              "short signed sizeof template true typename unsigned using void",
              WORD_KEYWORD);
    add_words(&reader,
              "__asm __asm__ __attribute __attribute__ __decltype __extension__ __typeof__ alignas "
              "asm decltype final noexcept throw",
              WORD_ATTRIBUTE);
    add_words(&reader, "class enum struct union", WORD_CLASS_KEY);

    for (size_t at = 0; at < found.tokens.count;) {
        size_t inside = is_any_of(&reader, at, "}") ? at + 1 : past_scope_opening(&reader, at);
        at = inside ? inside : add_declaration(&reader, at);
    }
    map_free(&reader.kinds), map_free(&reader.pragmas);
    return found;
}

void declarations_free(Declarations *declarations) {
    LIST_FREE(&declarations->tokens);
    LIST_FREE(&declarations->all);
    LIST_FREE(&declarations->names);
}
