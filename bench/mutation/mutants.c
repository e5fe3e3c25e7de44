#include "mutants.h"

#include "base/random.h"
#include "definitions.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *source;
    Tokens tokens;
    const Definition *definition;
    Mutants mutants;
} Mutator;

typedef struct {
    MutationKind kind;
    const char *old, *replacements[3];
} Respelling;

static const Respelling operators[] = {
    {MUTATION_OPERATOR, "+", {"-"}},        {MUTATION_OPERATOR, "-", {"+"}},
    {MUTATION_OPERATOR, "*", {"+"}},        {MUTATION_OPERATOR, "/", {"*"}},
    {MUTATION_OPERATOR, "%", {"/"}},        {MUTATION_OPERATOR, "+=", {"=", "-="}},
    {MUTATION_OPERATOR, "-=", {"+="}},      {MUTATION_OPERATOR, "*=", {"=", "+="}},
    {MUTATION_OPERATOR, "/=", {"-="}},      {MUTATION_OPERATOR, "&&", {"||"}},
    {MUTATION_OPERATOR, "||", {"&&"}},      {MUTATION_OPERATOR, "==", {"!="}},
    {MUTATION_OPERATOR, "!=", {"=="}},      {MUTATION_OPERATOR, "++", {"--", " += 2"}},
    {MUTATION_OPERATOR, "<<", {">>"}},      {MUTATION_OPERATOR, ">>", {"<<"}},
    {MUTATION_BOUND, "<", {"<=", "+ 1 <"}}, {MUTATION_BOUND, "<=", {"<"}},
    {MUTATION_BOUND, ">", {">=", "> 1 +"}}, {MUTATION_BOUND, ">=", {">"}},
};

static const Respelling words[] = {
    {MUTATION_OPERATOR, "min", {"max"}},
    {MUTATION_OPERATOR, "max", {"min"}},
    {MUTATION_OPERATOR, "fabsf", {""}},
    {MUTATION_TYPE, "int", {"short"}},
    {MUTATION_TYPE, "float", {"int"}},
    {MUTATION_TYPE, "double", {"float"}},
    {MUTATION_TYPE, "size_t", {"unsigned short"}},
    {MUTATION_TYPE, "unsigned", {"signed"}},
    {MUTATION_TYPE, "__shared__", {""}},
    {MUTATION_TYPE, "__constant__", {"__device__"}},
    {MUTATION_INDEX, "threadIdx", {"blockIdx", "blockDim", "gridDim"}},
    {MUTATION_INDEX, "blockIdx", {"threadIdx", "blockDim", "gridDim"}},
    {MUTATION_INDEX, "blockDim", {"gridDim", "threadIdx"}},
    {MUTATION_INDEX, "gridDim", {"blockDim", "blockIdx"}},
};

static const Respelling axes[] = {{MUTATION_INDEX, "x", {"y", "z"}}, {MUTATION_INDEX, "y", {"x"}}};

static const char *start_of(const Mutator *mutator, size_t at) {
    return mutator->tokens.items[at].start;
}

static const char *end_of(const Mutator *mutator, size_t at) {
    return start_of(mutator, at) + mutator->tokens.items[at].length;
}

static bool is_one_of(const Mutator *mutator, size_t at, const char *marks) {
    return at < mutator->tokens.count && strchr(marks, *start_of(mutator, at));
}

static bool touches_next(const Mutator *mutator, size_t at) {
    return at + 1 < mutator->tokens.count && end_of(mutator, at) == start_of(mutator, at + 1);
}

// Tokens `first` to before `end`, with one space wherever the source has a gap.
static char *spell(const Mutator *mutator, size_t first, size_t end) {
    Text text = {0};
    for (size_t at = first; at < end; at++)
        text_printf(&text, "%.*s%s", mutator->tokens.items[at].length, start_of(mutator, at),
                    at + 1 < end && !touches_next(mutator, at) ? " " : "");
    return text_take(&text);
}

static char *name_change(const Mutator *mutator, size_t first, size_t end, const char *text) {
    const Token *tokens = mutator->tokens.items, *owner = &tokens[mutator->definition->name];
    size_t from = first, to = end;
    while (from > 0 && tokens[from - 1].line == tokens[first].line)
        from--;
    while (to < mutator->tokens.count && tokens[to].line == tokens[end - 1].line)
        to++;
    char *before = spell(mutator, from, first), *old = spell(mutator, first, end);
    char *after = spell(mutator, end, to);
    char *name = xformat("%.*s: %s%s[-%s-]%s%s%s%s%s", owner->length, owner->start, before,
                         from < first && !touches_next(mutator, first - 1) ? " " : "", old,
                         *text ? "{+" : "", text, *text ? "+}" : "",
                         end < to && !touches_next(mutator, end - 1) ? " " : "", after);
    free(before), free(old), free(after);
    char *unique = xstrdup(name);
    for (int copy = 2; mutants_find(&mutator->mutants, unique); copy++) {
        free(unique);
        unique = xformat("%s #%d", name, copy);
    }
    free(name);
    return unique;
}

// Replaces tokens `first` to before `end`.
PRINTF_LIKE(5)
static void change(Mutator *mutator, MutationKind kind, size_t first, size_t end,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    char *name = name_change(mutator, first, end, text);
    uint64_t hash = token_hash(&(Token){name, (int)strlen(name), 0});
    char *source = xformat("%.*s%s%s", (int)(start_of(mutator, first) - mutator->source),
                           mutator->source, text, end_of(mutator, end - 1));
    LIST_PUSH(&mutator->mutants, (Mutant){name, source, kind, random_next(&hash), 0});
    free(text);
}

static void respell(Mutator *mutator, size_t first, size_t end, const Respelling *table,
                    size_t count) {
    char *old = spell(mutator, first, end);
    for (const Respelling *row = table; row < table + count; row++)
        for (size_t i = 0; equal(row->old, old) && i < 3 && row->replacements[i]; i++)
            change(mutator, row->kind, first, end, "%s", row->replacements[i]);
    free(old);
}

static bool is_type(const Mutator *mutator, size_t at) {
    static const char *const types[] = {"void", "bool",   "char",  "short",  "int",
                                        "long", "size_t", "float", "double", "unsigned"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (token_is(&mutator->tokens, at, types[i]))
            return true;
    return false;
}

// Only after an operand, which leaves out the stars of pointers and the brackets of templates.
static void mutate_operator(Mutator *mutator, size_t at) {
    static const char marks[] = "+-*/%<>=!&|";
    bool follows_operand = token_is_name(&mutator->tokens, at - 1)
                               ? !is_type(mutator, at - 1)
                               : is_one_of(mutator, at - 1, ")]0123456789");
    if (!follows_operand || !is_one_of(mutator, at, marks) || is_type(mutator, at + 1))
        return;
    size_t end = at + 1;
    while (touches_next(mutator, end - 1) && is_one_of(mutator, end, marks))
        end++;
    respell(mutator, at, end, operators, COUNT_OF(operators));
}

static void mutate_string(Mutator *mutator, size_t at) {
    const char *text = start_of(mutator, at), *end = end_of(mutator, at);
    int length = (int)(end - text);
    if (length < 4)
        return;
    change(mutator, MUTATION_CONSTANT, at, at + 1, "\"%.*s", length - 2, text + 2);
    change(mutator, MUTATION_CONSTANT, at, at + 1, "%.*s\"", length - 2 - (end[-3] == '\\'), text);
    for (const char *next = text; (next = strstr(next, "%d")) && next < end; next++)
        change(mutator, MUTATION_CONSTANT, at, at + 1, "%.*s%%x%.*s", (int)(next - text), text,
               (int)(end - next - 2), next + 2);
}

static void mutate_number(Mutator *mutator, size_t at) {
    if (!isdigit((unsigned char)*start_of(mutator, at)) || is_one_of(mutator, at - 1, "."))
        return;
    char *rest;
    long long value = strtoll(start_of(mutator, at), &rest, 0);
    int suffix = (int)(end_of(mutator, at) - rest);
    change(mutator, MUTATION_CONSTANT, at, at + 1, "%lld%.*s", value + 1, suffix, rest);
    if (value > 0)
        change(mutator, MUTATION_CONSTANT, at, at + 1, "%lld%.*s", value - 1, suffix, rest);
}

// The first of `marks` outside brackets, or the bracket that ends those around `at`.
static size_t find_mark(const Mutator *mutator, size_t at, const char *marks) {
    while (at < mutator->definition->end && !is_one_of(mutator, at, marks) &&
           !is_one_of(mutator, at, ")]}"))
        at = 1 + (is_one_of(mutator, at, "([{") ? tokens_closing(&mutator->tokens, at) : at);
    return at;
}

static void drop_statement(Mutator *mutator, size_t at) {
    const Tokens *tokens = &mutator->tokens;
    size_t end = find_mark(mutator, at, ";{");
    bool is_declaration = is_type(mutator, at) || token_is_name(tokens, at + 1);
    if (!is_one_of(mutator, at - 1, ";{}") || !token_is_name(tokens, at) || is_declaration ||
        !token_is(tokens, end, ";") || token_is(tokens, at, "if") || token_is(tokens, at, "for"))
        return;
    // The semicolon stays, for a statement that is the body of an `if`.
    bool is_barrier = token_is(tokens, at, "__syncthreads") || token_is(tokens, at, "__syncwarp");
    if (!is_one_of(mutator, find_mark(mutator, end, ""), ")")) // not in the heading of a `for`
        change(mutator, is_barrier ? MUTATION_BARRIER : MUTATION_STATEMENT, at, end, "%s", "");
}

// A whole condition, or one that `&&` joins on.
static void drop_guard(Mutator *mutator, size_t at) {
    const Tokens *tokens = &mutator->tokens;
    size_t question = find_mark(mutator, at, "?;");
    if (token_is(tokens, at - 2, "if") && token_is(tokens, at - 1, "("))
        change(mutator, MUTATION_GUARD, at, find_mark(mutator, at, ""), "true");
    else if (token_is(tokens, at - 1, "=") && !is_one_of(mutator, at - 2, "<>=!") &&
             token_is(tokens, question, "?"))
        change(mutator, MUTATION_GUARD, at, question, "true");
    else if (token_is(tokens, at, "&") && token_is(tokens, at + 1, "&"))
        change(mutator, MUTATION_GUARD, at, find_mark(mutator, at + 2, "&|?;"), "%s", "");
}

// The end of a name such as `n` or `block.x`, or `at` if there is none.
static size_t end_of_variable(const Mutator *mutator, size_t at) {
    if (!token_is_name(&mutator->tokens, at) || is_type(mutator, at) ||
        starts_with(start_of(mutator, at), "cuda"))
        return at;
    return at + (is_one_of(mutator, at + 1, ".") ? 3 : 1);
}

// Whether the definition declares the name with a star.
static bool is_pointer(const Mutator *mutator, size_t name) {
    const Tokens *tokens = &mutator->tokens;
    const Definition *definition = mutator->definition;
    for (size_t at = definition->name + 2; at < definition->end; at++)
        if (token_hash(&tokens->items[at]) == token_hash(&tokens->items[name]) &&
            token_is(tokens, at - 1, "*") &&
            (is_type(mutator, at - 2) || token_is(tokens, at - 2, ",")))
            return true;
    return false;
}

// Of a call, a launch or a subscript: one off, fixed, or in the next one's place.
static void mutate_argument(Mutator *mutator, size_t at) {
    size_t end = end_of_variable(mutator, at);
    bool is_first = is_one_of(mutator, at - 1, "([") || starts_with(start_of(mutator, at - 1), "<");
    bool is_last = is_one_of(mutator, end, ")]") || starts_with(end_of(mutator, end - 1), ">>>");
    if (end == at || !(is_first || is_one_of(mutator, at - 1, ",")) ||
        !(is_last || is_one_of(mutator, end, ",")))
        return;
    char *old = spell(mutator, at, end);
    change(mutator, MUTATION_ARGUMENT, at, end, "%s + 1", old);
    change(mutator, MUTATION_ARGUMENT, at, end, "%s - 1", old);
    if (!is_pointer(mutator, at))
        change(mutator, MUTATION_ARGUMENT, at, end, "1");
    bool is_subscript = is_one_of(mutator, end, "]") && is_one_of(mutator, end + 1, "[");
    size_t next = end + 1 + is_subscript, next_end = end_of_variable(mutator, next);
    char *other = spell(mutator, next, next_end);
    if ((is_subscript || !is_last) && *other && !equal(old, other) &&
        is_one_of(mutator, next_end, ",)]>") &&
        is_pointer(mutator, at) == is_pointer(mutator, next))
        change(mutator, MUTATION_INDEX, at, next_end, "%s%s%s", other, is_subscript ? "][" : ", ",
               old);
    free(old), free(other);
}

// One `int` parameter for the one beside it, as `rows` for `cols`.
static void mistake_parameter(Mutator *mutator, size_t at) {
    const Tokens *tokens = &mutator->tokens;
    size_t open = mutator->definition->parameters, close = open ? tokens_closing(tokens, open) : 0;
    for (size_t name = open + 2; at > close && name < close; name++) {
        if (!token_is(tokens, name - 1, "int") ||
            token_hash(&tokens->items[name]) != token_hash(&tokens->items[at]))
            continue;
        for (size_t other = name - 3; other <= name + 3; other += 6)
            if (other > open && other < close && token_is(tokens, other - 1, "int") &&
                token_is_name(tokens, other))
                change(mutator, MUTATION_INDEX, at, at + 1, "%.*s", tokens->items[other].length,
                       start_of(mutator, other));
    }
}

static void mutate_at(Mutator *mutator, size_t at) {
    if (*start_of(mutator, at) == '"')
        mutate_string(mutator, at);
    if (is_one_of(mutator, at - 1, "."))
        respell(mutator, at, at + 1, axes, COUNT_OF(axes));
    else if (!is_type(mutator, at) || !is_one_of(mutator, at + 1, "*")) // that seldom compiles
        respell(mutator, at, at + 1, words, COUNT_OF(words));
    if (at <= mutator->definition->first)
        return;
    if (token_is(&mutator->tokens, at - 1, "__shared__") && token_is(&mutator->tokens, at, "int"))
        change(mutator, MUTATION_TYPE, at, at + 1, "float");
    mutate_operator(mutator, at);
    mutate_number(mutator, at);
    mutate_argument(mutator, at);
    mistake_parameter(mutator, at);
    drop_statement(mutator, at);
    drop_guard(mutator, at);
}

static int by_turn(const void *left, const void *right) {
    const Mutant *a = left, *b = right;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

Mutants mutants_of(const char *source, const Lab *lab) {
    Mutator mutator = {.source = source, .tokens = tokens_of(source)};
    Definitions definitions = definitions_graded(&mutator.tokens, lab);
    LIST_FOR_EACH (definition, &definitions) {
        mutator.definition = definition;
        for (size_t at = definition->first; at < definition->end; at++)
            mutate_at(&mutator, at);
    }
    LIST_FREE(&definitions);
    LIST_FREE(&mutator.tokens);

    Mutants mutants = mutator.mutants;
    LIST_FOR_EACH (mutant, &mutants)
        LIST_FOR_EACH (other, &mutants)
            mutant->turn += other->kind == mutant->kind && other->lot < mutant->lot;
    if (mutants.count)
        qsort(mutants.items, mutants.count, sizeof *mutants.items, by_turn);
    return mutants;
}

const Mutant *mutants_find(const Mutants *mutants, const char *name) {
    LIST_FOR_EACH (mutant, mutants)
        if (equal(mutant->name, name))
            return mutant;
    return NULL;
}

void mutants_free(Mutants *mutants) {
    LIST_FOR_EACH (mutant, mutants)
        free(mutant->name), free(mutant->source);
    LIST_FREE(mutants);
}
