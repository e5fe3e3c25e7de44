// What the parser's files share.
#pragma once

#include "base/list.h"
#include "device/ptx/lexer.h"
#include "device/ptx/ptx.h"

// Nesting past this is refused, which bounds the parser's recursion.
enum { PARSER_MAX_DEPTH = 64 };

typedef struct {
    Lexer lexer;
    Arena *arena;
} Parser;

typedef LIST(PtxVariable) VariableList;

// Copies a list's items into the arena and frees the list.
#define PARSER_KEEP(parser, list)                                                                  \
    parser_keep((parser), (list)->items, (list)->count * sizeof *(list)->items)
void *parser_keep(Parser *parser, void *items, size_t size);

const char *parse_name(Parser *parser);
// A literal with an optional minus sign.
PtxOperand parse_number(Parser *parser);
// Any run of "+ N" and "- N".
int64_t parse_offset(Parser *parser);
// Takes a type such as ".f32" and gives its size, 0 for ".pred". False if the next token is none.
bool parse_type(Parser *parser, uint32_t *bytes);
// Takes a space such as ".shared". False if the next token is none.
bool parse_space(Parser *parser, PtxSpace *space);
// What follows the space in a declaration. `common` holds what came before. In a parameter list
// a comma ends the declaration; elsewhere it adds a name.
void parse_variables(Parser *parser, PtxVariable common, bool in_parameter_list, VariableList *out);

// What follows ".entry" or ".func". False for a declaration without a body.
bool parse_function(Parser *parser, PtxFunction *function);
