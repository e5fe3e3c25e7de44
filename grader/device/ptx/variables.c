// Declarations of variables, and their initial values.
#include "device/ptx/parser.h"

#include <string.h>

#define MAX_VARIABLE_BYTES (1ull << 40)

bool parse_type(Parser *parser, uint32_t *bytes) {
    static const struct {
        const char *name;
        uint32_t bytes;
    } types[] = {{".pred", 0}, {".b8", 1},  {".u8", 1},  {".s8", 1},    {".b16", 2},
                 {".u16", 2},  {".s16", 2}, {".f16", 2}, {".bf16", 2},  {".b32", 4},
                 {".u32", 4},  {".s32", 4}, {".f32", 4}, {".f16x2", 4}, {".bf16x2", 4},
                 {".b64", 8},  {".u64", 8}, {".s64", 8}, {".f64", 8},   {".b128", 16}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (lexer_accept(&parser->lexer, types[i].name)) {
            *bytes = types[i].bytes;
            return true;
        }
    }
    return false;
}

bool parse_space(Parser *parser, PtxSpace *space) {
    static const char *const names[] = {".global", ".const", ".shared", ".local", ".param"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (lexer_accept(&parser->lexer, names[i])) {
            *space = (PtxSpace)i;
            return true;
        }
    }
    return false;
}

typedef struct {
    uint32_t element_bytes;
    Text bytes;
    LIST(PtxRelocation) relocations;
} Initializer;

// address = ("generic" "(" name ")" | name) offset
static void parse_address(Parser *parser, Initializer *initializer, uint32_t shift) {
    bool is_generic = lexer_accept(&parser->lexer, "generic");
    if (is_generic)
        lexer_expect(&parser->lexer, "(");
    PtxRelocation relocation = {.offset = initializer->bytes.length,
                                .size = initializer->element_bytes,
                                .shift = shift,
                                .symbol = parse_name(parser)};
    if (is_generic)
        lexer_expect(&parser->lexer, ")");
    relocation.addend = parse_offset(parser);
    LIST_PUSH(&initializer->relocations, relocation);
}

static uint64_t number_bits(PtxOperand number, uint32_t bytes) {
    if (number.kind != PTX_FLOAT64 || bytes != 4)
        return number.value;
    double wide;
    memcpy(&wide, &number.value, sizeof wide);
    float narrow = (float)wide;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

// value = "{" value {"," value} "}" | number | byte-mask "(" address ")" | address
static void parse_value(Parser *parser, Initializer *initializer, int depth) {
    Lexer *lexer = &parser->lexer;
    if (depth < PARSER_MAX_DEPTH && lexer_accept(lexer, "{")) {
        while (lexer_until(lexer, "}")) {
            parse_value(parser, initializer, depth + 1);
            lexer_accept(lexer, ",");
        }
        return;
    }
    uint64_t bits = 0;
    if (lexer->token.kind == TOKEN_WORD) {
        parse_address(parser, initializer, 0);
    } else {
        bits = number_bits(parse_number(parser), initializer->element_bytes);
        if (bits && lexer_accept(lexer, "(")) {
            parse_address(parser, initializer, __builtin_ctzll(bits));
            lexer_expect(lexer, ")");
        }
    }
    text_append_bytes(&initializer->bytes, &bits, initializer->element_bytes);
}

static void parse_initializer(Parser *parser, PtxVariable *variable, uint32_t element_bytes) {
    Initializer initializer = {.element_bytes = element_bytes < 8 ? element_bytes : 8};
    parse_value(parser, &initializer, 0);
    if (!variable->size)
        variable->size = initializer.bytes.length;
    if (initializer.bytes.length > variable->size)
        lexer_fail(&parser->lexer, "fewer initial values");
    variable->initial_size = initializer.bytes.length;
    variable->initial = parser_keep(parser, initializer.bytes.data, initializer.bytes.length);
    variable->relocation_count = initializer.relocations.count;
    variable->relocations = PARSER_KEEP(parser, &initializer.relocations);
}

// attributes = {".align" N | ".attribute" "(" ... ")" | ".v2" | ".v4" | ".ptr" [space] | type}
static uint32_t parse_attributes(Parser *parser, PtxVariable *variable) {
    Lexer *lexer = &parser->lexer;
    uint32_t element_bytes = 0, elements = 1;
    bool is_pointer = false; // what follows .ptr describes the pointee
    for (PtxSpace pointee;;) {
        if (lexer_accept(lexer, ".align")) {
            uint32_t align = lexer_expect_integer(lexer, 1 << 16);
            variable->align = is_pointer ? variable->align : align;
        } else if (lexer_accept(lexer, ".attribute")) {
            for (; lexer_until(lexer, ")"); lexer_take(lexer))
                variable->is_managed |= lexer_sees(lexer, ".managed");
        } else if (lexer_sees(lexer, ".v2") || lexer_sees(lexer, ".v4")) {
            elements = lexer_take(lexer).text[2] - '0';
        } else if (lexer_accept(lexer, ".ptr")) {
            is_pointer = true;
        } else if (!parse_space(parser, &pointee) && !parse_type(parser, &element_bytes)) {
            break;
        }
    }
    if (!element_bytes)
        lexer_fail(lexer, "a type");
    variable->size = (uint64_t)element_bytes * elements;
    if (!variable->align)
        variable->align = variable->size ? variable->size : 1;
    return element_bytes;
}

// declarator = name {"[" [N] "]"} ["=" value]
void parse_variables(Parser *parser, PtxVariable common, bool in_parameter_list,
                     VariableList *out) {
    Lexer *lexer = &parser->lexer;
    uint32_t element_bytes = parse_attributes(parser, &common);
    do {
        PtxVariable variable = common;
        variable.name = parse_name(parser);
        while (lexer_accept(lexer, "[")) {
            uint64_t most = MAX_VARIABLE_BYTES / (variable.size ? variable.size : 1);
            variable.size *= lexer_sees(lexer, "]") ? 0 : lexer_expect_integer(lexer, most);
            lexer_expect(lexer, "]");
        }
        if (lexer_accept(lexer, "="))
            parse_initializer(parser, &variable, element_bytes);
        LIST_PUSH(out, variable);
    } while (!in_parameter_list && lexer_accept(lexer, ","));
}
