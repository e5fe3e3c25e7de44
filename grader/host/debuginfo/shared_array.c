// No debug information has a kernel's body, so a shared array's declaration is read from the
// source.
#include "host/debuginfo/debug_info.h"
#include "host/debuginfo/declarations.h"

#include <ctype.h>
#include <string.h>

// Of a number, or of one of CUDA's vectors such as uchar4.
static uint32_t size_of_word(const Token *token) {
    static const struct {
        const char *word;
        uint32_t bytes;
    } words[] = {{"bool", 1},          {"char", 1},     {"uchar", 1},     {"int8_t", 1},
                 {"uint8_t", 1},       {"short", 2},    {"ushort", 2},    {"int16_t", 2},
                 {"uint16_t", 2},      {"half", 2},     {"__half", 2},    {"nv_bfloat16", 2},
                 {"__nv_bfloat16", 2}, {"int", 4},      {"uint", 4},      {"unsigned", 4},
                 {"int32_t", 4},       {"uint32_t", 4}, {"float", 4},     {"long", 8},
                 {"ulong", 8},         {"longlong", 8}, {"ulonglong", 8}, {"int64_t", 8},
                 {"uint64_t", 8},      {"size_t", 8},   {"double", 8}};
    char last = token->start[token->length - 1];
    bool is_vector = last >= '1' && last <= '4';
    size_t length = (size_t)token->length - is_vector;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i].word) == length && !memcmp(words[i].word, token->start, length))
            return words[i].bytes * (is_vector ? (uint32_t)(last - '0') : 1);
    return 0;
}

// The words from `first` up to the first declarator.
static uint32_t size_of_type(const Tokens *tokens, size_t first, size_t name) {
    uint32_t bytes = 0;
    for (size_t i = first; i < name && !token_is(tokens, i, "[") && !token_is(tokens, i, ",");
         i++) {
        if (token_is(tokens, i, "<") || token_is(tokens, i, "*"))
            return 0;
        if (token_is(tokens, i, "("))
            i = tokens_closing(tokens, i);
        else if (size_of_word(&tokens->items[i]) && !(bytes && token_is(tokens, i, "int")))
            bytes = size_of_word(&tokens->items[i]);
    }
    return bytes;
}

static uint64_t literal_at(const Tokens *tokens, size_t index) {
    bool is_number = index < tokens->count && isdigit((unsigned char)*tokens->items[index].start);
    return is_number ? strtoull(tokens->items[index].start, NULL, 0) : 0;
}

// A literal, or a name that one `#define NAME literal` or `NAME = literal;` gives its value.
static uint64_t extent_at(const Tokens *tokens, size_t index) {
    uint64_t value = 0;
    for (size_t i = 1; token_is_name(tokens, index) && i + 2 < tokens->count; i++) {
        if (token_hash(&tokens->items[i]) != token_hash(&tokens->items[index]))
            continue;
        bool is_macro =
            token_is(tokens, i - 1, "define") && tokens->items[i + 2].line > tokens->items[i].line;
        bool is_constant = token_is(tokens, i + 1, "=") &&
                           (token_is(tokens, i + 3, ";") || token_is(tokens, i + 3, ","));
        if ((is_macro || is_constant) && value)
            return 0;
        if (is_macro || is_constant)
            value = literal_at(tokens, i + 1 + is_constant);
    }
    return value ? value : literal_at(tokens, index);
}

static uint32_t size_by_extents(const Tokens *tokens, size_t name, uint64_t bytes) {
    for (size_t i = name + 1; token_is(tokens, i, "["); i += 3) {
        uint64_t extent = token_is(tokens, i + 2, "]") ? extent_at(tokens, i + 1) : 0;
        if (!extent || bytes % extent)
            return 0;
        bytes /= extent;
    }
    return (uint32_t)bytes;
}

// Of several with this name, the last before the use is taken, or else the first.
uint32_t declared_shared_element(Symbols *symbols, const char *name, uint64_t bytes,
                                 SourcePlace used_at) {
    if (!used_at.file)
        return 0;
    const Tokens *tokens = symbols_tokens(symbols, used_at.file);
    size_t start = 0, found = 0, found_start = 0;
    for (size_t i = 0; i < tokens->count && !(found && tokens->items[i].line > used_at.line); i++) {
        if (token_is(tokens, i, "__shared__") || token_is(tokens, i, ";"))
            start = token_is(tokens, i, ";") ? 0 : i + 1;
        else if (start && token_is(tokens, i, name) && token_is(tokens, i + 1, "["))
            found = i, found_start = start;
    }
    if (!found || token_is(tokens, found - 1, "*"))
        return 0;
    uint32_t element = size_of_type(tokens, found_start, found);
    return element && bytes % element == 0 ? element : size_by_extents(tokens, found, bytes);
}
