// Splits preprocessed C++ into the declarations at namespace scope, and says what each declares.
//
// It does not parse C++, so it errs on one side: a declaration may get names that it only uses, and
// one that is not understood gets none.
#pragma once

#include "host/build/tokens.h"

typedef struct {
    size_t first, end;            // its tokens
    size_t first_name, names_end; // in Declarations.names
    bool is_global;
} Declaration;

typedef struct {
    Tokens tokens; // without the lines that start with #
    LIST(Declaration) all;
    // Tokens. A program can reach a declaration only through one of its names: those that it
    // declares, or for an operator the classes of its parameters. With none, it may always matter.
    LIST(size_t) names;
} Declarations;

// The tokens point into `source`.
Declarations declarations_of(const char *source);
void declarations_free(Declarations *declarations);
