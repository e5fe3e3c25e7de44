// Compares a lab's prototype with the functions that a submission defines.
#include "base/suggest.h"
#include "host/debuginfo/debug_info.h"

#include <dwarf.h>
#include <string.h>
#include <strings.h>

enum { MAX_TYPE_DEPTH = 32, MAX_NESTING = 16 };

// What matters about a type when a value is passed: "f4*" is a pointer to a 4-byte float. Signed
// and unsigned integers are alike, since sizes are positive.
typedef struct {
    Text result, parameters;
} Shape;

typedef struct {
    Dwarf_Die die;
    const char *name;
    SourcePlace place;
} Function;

typedef LIST(Function) Functions;

// ---- The prototype ----

static const char *shape_of_word(const Tokens *tokens, size_t index) {
    static const struct {
        const char *word, *shape;
    } words[] = {{"void", "v"},     {"float", "f4"},   {"double", "f8"},  {"char", "i1"},
                 {"bool", "i1"},    {"short", "i2"},   {"long", "i8"},    {"size_t", "i8"},
                 {"int8_t", "i1"},  {"uint8_t", "i1"}, {"int16_t", "i2"}, {"uint16_t", "i2"},
                 {"int64_t", "i8"}, {"uint64_t", "i8"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token_is(tokens, index, words[i].word))
            return words[i].shape;
    return NULL;
}

// The words that are not listed above (int, unsigned, uint32_t) mean four bytes.
static void append_declared_shape(const Tokens *tokens, size_t first, size_t end, Text *shape) {
    const char *base = "i4";
    for (size_t i = first; i < end; i++)
        base = shape_of_word(tokens, i) ? shape_of_word(tokens, i) : base;
    text_append(shape, base);
    for (size_t i = first; i < end; i++)
        text_append(shape, token_is(tokens, i, "*") ? "*" : "");
}

// Returns the function's name, which the caller frees.
static char *read_prototype(const char *prototype, Shape *shape) {
    Tokens tokens = tokens_of(prototype);
    size_t open = 0;
    while (open < tokens.count && !token_is(&tokens, open, "("))
        open++;
    size_t close = tokens_closing(&tokens, open);
    if (close >= tokens.count || !token_is_name(&tokens, open - 1))
        die("a lab's entry point is not a prototype: %s", prototype);
    append_declared_shape(&tokens, 0, open - 1, &shape->result);
    bool has_parameters =
        close > open + 1 && !(close == open + 2 && token_is(&tokens, open + 1, "void"));
    for (size_t first = open + 1, i = first; has_parameters && i <= close; i++) {
        if (i == close || token_is(&tokens, i, ",")) {
            append_declared_shape(&tokens, first, i, &shape->parameters);
            text_append(&shape->parameters, ",");
            first = i + 1;
        }
    }
    char *name = xstrndup(tokens.items[open - 1].start, (size_t)tokens.items[open - 1].length);
    LIST_FREE(&tokens);
    return name;
}

// ---- The submission's functions ----

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

// Appends the type of `die` as a shape, and as the student would write it.
static void describe_type(Dwarf_Die *die, int depth, Text *shape, Text *spelling) {
    Dwarf_Die type;
    if (depth > MAX_TYPE_DEPTH || !type_of(die, &type)) {
        text_append(shape, "v"), text_append(spelling, "void");
        return;
    }
    int tag = dwarf_tag(&type);
    const char *name = dwarf_diename(&type);
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = 0;
    Text hidden = {0};
    if (tag == DW_TAG_base_type) {
        dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
        text_printf(shape, "%c%d", encoding == DW_ATE_float ? 'f' : 'i', dwarf_bytesize(&type));
    } else if (tag == DW_TAG_typedef) {
        describe_type(&type, depth + 1, shape, &hidden);
    } else if (name) {
        text_append(shape, "?");
    } else {
        bool is_reference = tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
        describe_type(&type, depth + 1, shape, spelling);
        text_append(shape, tag == DW_TAG_pointer_type ? "*" : is_reference ? "&" : "");
        text_append(spelling, tag == DW_TAG_pointer_type ? " *" : is_reference ? " &" : "");
    }
    text_append(spelling, name ? name : "");
    text_free(&hidden);
}

static void describe_function(Function *function, Shape *shape, Text *spelling) {
    describe_type(&function->die, 0, &shape->result, spelling);
    text_printf(spelling, " %s(", function->name);
    Dwarf_Die child;
    for (int end = dwarf_child(&function->die, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        text_append(spelling, shape->parameters.length ? ", " : "");
        describe_type(&child, 0, &shape->parameters, spelling);
        text_append(&shape->parameters, ",");
        if (dwarf_diename(&child))
            text_printf(spelling, "%s%s",
                        strchr("*&", spelling->data[spelling->length - 1]) ? "" : " ",
                        dwarf_diename(&child));
    }
    text_append(spelling, ")");
}

static void collect(Symbols *symbols, Dwarf_Die *unit, Dwarf_Die *scope, int depth,
                    Functions *functions) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_namespace && depth < MAX_NESTING)
            collect(symbols, unit, &child, depth + 1, functions);
        bool has_code = dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
        if (dwarf_tag(&child) != DW_TAG_subprogram || !has_code || !dwarf_diename(&child))
            continue;
        Function function = {child,
                             dwarf_diename(&child),
                             {symbols_file_name(symbols, unit, dwarf_decl_file(&child)), 0, 0}};
        dwarf_decl_line(&child, &function.place.line);
        if (function.place.file &&
            !toolchain_is_library_file(symbols->toolchain, function.place.file))
            LIST_PUSH(functions, function);
    }
}

static Functions defined_functions(Symbols *symbols) {
    Functions functions = {0};
    Dwarf *dwarf = symbols_dwarf(symbols);
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL;
         dwarf && dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;)
        collect(symbols, &unit, &unit, 0, &functions);
    return functions;
}

static bool is_external(Function *function) {
    return dwarf_hasattr_integrate(&function->die, DW_AT_external);
}

static bool has_c_linkage(Function *function) {
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(&function->die, DW_AT_linkage_name, &attribute));
    return is_external(function) && (!linked || equal(linked, function->name));
}

// ---- The verdict ----

typedef struct {
    Symbols *symbols;
    const char *prototype;
    char *name;
    Shape shape;
    Functions functions;
    SourcePlace place;
} Search;

// A result that nobody asked for is harmless.
static bool fits(const Search *search, Function *function, Text *spelling) {
    Shape shape = {0};
    describe_function(function, &shape, spelling);
    bool is_ignored = equal(search->shape.result.data, "v") && !equal(shape.result.data, "?");
    bool same = equal(text_string(&shape.parameters), text_string(&search->shape.parameters)) &&
                (is_ignored || equal(shape.result.data, search->shape.result.data));
    text_free(&shape.result), text_free(&shape.parameters);
    return same;
}

// Among overloads: the one with C linkage, else one that fits, else any.
static Function *best_candidate(const Search *search) {
    Function *best = NULL;
    int best_rank = -1;
    LIST_FOR_EACH (function, &search->functions) {
        if (!equal(function->name, search->name))
            continue;
        Text spelling = {0};
        int rank = 2 * has_c_linkage(function) + fits(search, function, &spelling);
        text_free(&spelling);
        if (rank > best_rank)
            best = function, best_rank = rank;
    }
    return best;
}

// Whether `word` is among those before the name of a function in its declaration.
static bool is_marked(const Tokens *tokens, size_t name, const char *word) {
    for (size_t i = name; i-- > 0 && !strchr(";{}", *tokens->items[i].start);)
        if (token_is(tokens, i, word))
            return true;
    return false;
}

static bool is_kernel(const Search *search, const Function *function) {
    const Tokens *tokens = symbols_tokens(search->symbols, function->place.file);
    for (size_t i = 0; i < tokens->count; i++)
        if (tokens->items[i].line == function->place.line && token_is(tokens, i, function->name))
            return is_marked(tokens, i, "__global__") ||
                   (is_marked(tokens, i, "__device__") && !is_marked(tokens, i, "__host__"));
    return false;
}

// The caller frees these messages; NULL means that nothing is wrong.
static char *fault_of(const Search *search, Function *function) {
    const char *name = search->name;
    Text spelling = {0};
    char *fault = NULL;
    if (is_kernel(search, function))
        fault = xformat(
            "`%s` is GPU code here, but the grader calls it as an ordinary host function, which "
            "must allocate, copy and launch. Give the kernel another name.",
            name);
    else if (!fits(search, function, &spelling))
        fault = xformat("The signature of `%s` has changed: it is now `%s`.%s", name, spelling.data,
                        has_c_linkage(function) ? "" : " It also lacks extern \"C\".");
    else if (!is_external(function))
        fault = xformat("`%s` is static or in an unnamed namespace, so the grader cannot call it.",
                        name);
    else if (!has_c_linkage(function))
        fault = xformat("`%s` is defined without extern \"C\", so C++ gives it another name in the "
                        "program and the grader cannot find it.",
                        name);
    text_free(&spelling);
    return fault;
}

static Function *misspelt_candidate(const Search *search) {
    Suggestion suggestion = {.typed = search->name};
    LIST_FOR_EACH (function, &search->functions)
        if (!is_kernel(search, function))
            suggestion_offer(&suggestion, function->name, function->name);
    LIST_FOR_EACH (function, &search->functions)
        if (function->name == suggestion.best)
            return function;
    return NULL;
}

// The compiler leaves out what is inline, static or a template and never called.
static char *fault_of_absence(Search *search) {
    const char *name = search->name;
    const Tokens *tokens = symbols_tokens(search->symbols, "");
    bool is_defined;
    size_t index = tokens_find_function(tokens, name, &is_defined);
    search->place.line = index < tokens->count ? tokens->items[index].line : 0;
    static const char *const marks[] = {"static", "inline", "template", "__device__"};
    for (size_t i = 0; is_defined && i < COUNT_OF(marks); i++)
        if (is_marked(tokens, index, marks[i]))
            return xformat("`%s` is declared with `%s`, so the grader cannot call it.", name,
                           marks[i]);
    if (is_defined)
        return xformat("`%s` is not in the compiled program. Is it inside #if, a class or an "
                       "unnamed namespace?",
                       name);
    const Function *near = misspelt_candidate(search);
    if (near) {
        search->place = near->place;
        return xformat(
            "There is no function `%s`. If `%s` is meant to be it, its name is misspelt.", name,
            near->name);
    }
    return xformat(search->place.line ? "`%s` is declared or called, but never defined."
                                      : "There is no function `%s`, which the grader calls.",
                   name);
}

static const char *main_file(Symbols *symbols) {
    Dwarf *dwarf = symbols_dwarf(symbols);
    Dwarf_CU *first;
    Dwarf_Die unit;
    Dwarf_Files *files;
    size_t count;
    if (!dwarf || dwarf_get_units(dwarf, NULL, &first, NULL, NULL, &unit, NULL) != 0 ||
        dwarf_getsrcfiles(&unit, &files, &count) != 0)
        return NULL;
    for (size_t i = 1; i < count; i++) {
        const char *file = symbols_file_name(symbols, &unit, dwarf_filesrc(files, i, NULL, NULL));
        if (file && !strchr(file, '/') && !strstr(file, ".cudafe1.") && *file != '<')
            return file;
    }
    return NULL;
}

bool symbols_check_entry_point(Symbols *symbols, const char *prototype, SourcePlace *place,
                               Findings *findings) {
    Search search = {
        .symbols = symbols, .prototype = prototype, .functions = defined_functions(symbols)};
    search.name = read_prototype(prototype, &search.shape);
    Function *function = best_candidate(&search);
    search.place = function ? function->place : (SourcePlace){main_file(symbols), 0, 0};
    char *fault = function ? fault_of(&search, function) : fault_of_absence(&search);
    bool is_callable = !fault;
    if (fault) {
        char *help = xformat("Define it as the starter does: extern \"C\" %s", prototype);
        findings_add(findings, &(Finding){.id = FINDING_MISSING_ENTRY_POINT,
                                          .place = search.place,
                                          .message = fault,
                                          .help = help});
        free(help), free(fault);
    }
    if (place)
        *place = search.place;
    free(search.name), text_free(&search.shape.result), text_free(&search.shape.parameters);
    LIST_FREE(&search.functions);
    return is_callable;
}
