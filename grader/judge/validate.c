#include "judge/validate.h"

#include "lab/problem.h"

#include <string.h>

// By the words of a parameter's declaration; -1 for a type that no Argument has.
static int declared_type(const char *declaration) {
    static const struct {
        const char *word;
        int type;
    } words[] = {{"float", TYPE_FLOAT},  {"double", -1},         {"short", -1},
                 {"char", TYPE_BYTE},    {"uint8_t", TYPE_BYTE}, {"int8_t", TYPE_BYTE},
                 {"size_t", TYPE_SIZE},  {"long", TYPE_SIZE},    {"int64_t", TYPE_SIZE},
                 {"uint64_t", TYPE_SIZE}};
    char *copy = xstrdup(declaration), *rest = copy;
    int type = TYPE_INT;
    for (const char *word; (word = strsep(&rest, " *["));)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            type = equal(word, words[i].word) ? words[i].type : type;
    free(copy);
    return type;
}

static bool fits(const Argument *argument, const char *declaration) {
    bool is_array = strpbrk(declaration, "*[") != NULL;
    return is_array == (argument->role != ROLE_NUMBER) &&
           declared_type(declaration) == (int)argument->type;
}

// NULL if there is none. The caller frees it.
static char *find_mismatch(const Call *call, const char *prototype) {
    const char *open = strchr(prototype, '(') + 1;
    char *list = xstrndup(open, strcspn(open, ")")), *mismatch = NULL;
    char *rest = equal(list, "void") || !list[strspn(list, " ")] ? NULL : list;
    size_t count = 0;
    for (; count < CHECK_MAX_ARGUMENTS && call->arguments[count].name && rest; count++) {
        const char *declaration = strsep(&rest, ",");
        if (!mismatch && !fits(&call->arguments[count], declaration))
            mismatch = xformat("passes %s as another type than '%s'", call->arguments[count].name,
                               declaration + strspn(declaration, " "));
    }
    if (!mismatch && (rest || (count < CHECK_MAX_ARGUMENTS && call->arguments[count].name)))
        mismatch = xformat("passes too %s arguments for '%s'", rest ? "few" : "many", prototype);
    free(list);
    return mismatch;
}

static const char *find_slip(const Call *call) {
    int results = 0;
    for (size_t i = 0; i < CHECK_MAX_ARGUMENTS && call->arguments[i].name; i++) {
        const Argument *argument = &call->arguments[i];
        bool is_result = argument->role == ROLE_RESULT || argument->role == ROLE_INPUT_AND_RESULT;
        results += is_result;
        if (argument->role != ROLE_NUMBER && !argument_elements(argument))
            return "passes an array without elements";
        if (is_result && argument->type != TYPE_FLOAT && argument->type != TYPE_INT)
            return "has a result that is neither floats nor ints";
    }
    if (results > 1)
        return "has more than one result";
    if (!results != !call->reference)
        return "needs both a result and a reference, or neither";
    if (!results && call->rules.grid != GRID_ANY)
        return "has a rule for the grid, but no result for it to fit";
    for (size_t i = 0; i < CHECK_MAX_TARGETS && call->targets[i].check; i++)
        if (call->targets[i].argument && !call_float_input(call, call->targets[i].argument))
            return "has a target whose argument is no input of floats";
    return NULL;
}

bool validate_call(Checker *checker, const Call *call) {
    int entry = checker_entry_point(checker, call->function);
    if (entry < 0)
        return false;
    char *fault = find_mismatch(call, checker->lab->entry_points.items[entry].prototype);
    fault = fault ? fault : xstrdup(find_slip(call));
    if (fault)
        checker_break(checker, "in the check.c of %s, a call of %s %s", checker->lab->id,
                      call->function, fault);
    free(fault);
    return !checker->is_stopped;
}
