// The integers that a source gives a name: `constexpr int TILE = 16;` and `#define TILE 16`.
#pragma once

#include "host/build/tokens.h"

typedef struct {
    Token name;
    long value;
    const char *start, *end; // of the number, with its sign
} NamedConstant;

typedef LIST(NamedConstant) NamedConstants;

NamedConstants named_constants_of(const Tokens *tokens);
// NULL if the token names none.
const NamedConstant *named_constant_at(const NamedConstants *constants, const Token *token);
// The source that the tokens point into, with another value for one. The caller frees it.
char *named_constant_changed(const char *source, const NamedConstant *constant, long value);
