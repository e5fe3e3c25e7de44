// The step of a lineage that first gave a NaN or an infinity.
#include "judge/why/formula.h"
#include "judge/why/inquest.h"
#include "judge/why/numbers.h"

#include <math.h>

static bool is_bad(TypedValue number, bool is_nan) {
    return number.is_known && (is_nan ? isnan(number.value) : isinf(number.value));
}

// Down through the steps that only got it from an operand. NULL if it is a constant.
static const LineageNode *find_first_bad(const Lineage *lineage, const LineageNode *node,
                                         bool is_nan) {
    for (bool goes_on = true; node && goes_on;) {
        const LineageNode *user = node;
        goes_on = false;
        FOR_EACH_SOURCE(source, lineage, user) {
            if (goes_on || source->is_choice || !is_bad(number_of_operand(user, source), is_nan))
                continue;
            node = lineage_origin_of(lineage, source);
            goes_on = true;
        }
    }
    return node && node->kind == NODE_ARITHMETIC && node->place ? node : NULL;
}

static void append_step(Text *out, const Lineage *lineage, const LineageNode *node,
                        const char *outcome) {
    text_printf(out, "On line %d, ", node->place->line);
    if (!formula_write_step(out, lineage, node))
        text_append(out, "a function");
    text_printf(out, " %s.", outcome);
}

bool conclude_constant_nan(Inquest *inquest) {
    const Lineage *lineage = &inquest->lineage;
    if (!isnan(inquest->given) || lineage->is_truncated)
        return false;
    const LineageNode *first = NULL;
    LIST_FOR_EACH (source, &lineage->sources) {
        const LineageNode *user = &lineage->nodes.items[source->user];
        if (user->is_data && user->place && !source->bytes && !source->is_choice &&
            user->kind != NODE_MOVE && is_bad(number_of_operand(user, source), true) &&
            !lineage_origin_of(lineage, source))
            first = user;
    }
    if (!first)
        return false;
    Text text = {0};
    text_printf(&text,
                "Line %d works with a NaN that was compiled in. The compiler puts that for a "
                "variable, or an element of an array, that nothing sets.",
                first->place->line);
    return inquest_conclude(inquest, CAUSE_NOT_FINITE, first->place, &text);
}

bool conclude_not_finite(Inquest *inquest) {
    const Lineage *lineage = &inquest->lineage;
    if (isfinite(inquest->given) || !lineage->nodes.count)
        return false;
    bool is_nan = isnan(inquest->given);

    const LineageNode *first = find_first_bad(lineage, lineage_last_step(lineage), is_nan);
    const LineageNode *overflow = is_nan ? find_first_bad(lineage, first, false) : NULL;
    if (!first || !is_bad(number_of_node(first), is_nan))
        return false;
    Text text = {0};
    if (overflow && overflow != first) {
        append_step(&text, lineage, overflow, "gives infinity");
        text_append(&text, " ");
    }
    append_step(&text, lineage, first, is_nan ? "gives NaN" : "gives infinity");
    return inquest_conclude(inquest, CAUSE_NOT_FINITE, (overflow ? overflow : first)->place, &text);
}
