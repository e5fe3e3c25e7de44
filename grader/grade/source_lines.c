#include "grade/source_lines.h"

#include "toolchain/tokens.h"
#include "util/text.h"

// The last name in a parameter's declaration is its own. The caller frees it.
static char *parameter_name(const Tokens *tokens, size_t open, int parameter) {
    Token name = {.start = ""};
    int index = 0;
    for (size_t i = open, closing = tokens_closing(tokens, open); i < closing; i++) {
        index += token_is(tokens, i, ",");
        if (index == parameter && token_is_name(tokens, i))
            name = tokens->items[i];
    }
    return xstrndup(name.start, (size_t)name.length);
}

int source_line_using(const char *source, const char *function, int parameter) {
    Tokens tokens = tokens_of(source);
    bool is_defined;
    size_t open = tokens_find_function(&tokens, function, &is_defined) + 1;
    int line = 0;
    if (is_defined) {
        char *name = parameter_name(&tokens, open, parameter);
        size_t body = tokens_closing(&tokens, open) + 1, end = tokens_closing(&tokens, body);
        for (size_t i = body; i < end && !line; i++)
            line = token_is(&tokens, i, name) ? tokens.items[i].line : 0;
        free(name);
    }
    LIST_FREE(&tokens);
    return line;
}
