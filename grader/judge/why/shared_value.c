// Neighbouring elements often share a value, such as a row's sum. Their last steps are undone from
// the right results: if all then ask for one and the same number in its place, it is what is wrong.
#include "judge/why/formula.h"
#include "judge/why/inquest.h"
#include "judge/why/numbers.h"

#include <math.h>

enum { WITNESSES = 4, DEEPEST = 6 };

// A value that an element has, and the range in which it would make that element right.
typedef struct {
    const Lineage *lineage;
    const LineageNode *node;
    double value, ends[2];
} Demand;

// The operand's, if the others stay. NaN unless the step can be undone.
static double undo(const LineageNode *step, const Operand operands[3], int which, double result) {
    double other = operands[!which].number.value, addend = operands[2].number.value;
    if (node_is(step, "cvt"))
        return which ? NAN : result;
    if (node_is(step, "fma"))
        return which == 2 ? result - operands[0].number.value * operands[1].number.value
                          : (result - addend) / other;
    if (node_is(step, "add") || node_is(step, "mul"))
        return node_is(step, "add") ? result - other : result / other;
    if (node_is(step, "sub"))
        return which ? other - result : result + other;
    return !node_is(step, "div") ? NAN : which ? other / result : result * other;
}

static bool pass_on(const Demand *demand, int which, Demand *next) {
    Operand operands[3];
    if (!demand->node || demand->node->kind != NODE_ARITHMETIC || demand->node->is_zeroed ||
        (size_t)which >= formula_operands(demand->lineage, demand->node, operands) ||
        !operands[which].number.is_known || !operands[which].number.is_real)
        return false;
    *next = (Demand){demand->lineage, operands[which].node, operands[which].number.value, {0}};
    for (int i = 0; i < 2; i++)
        next->ends[i] = undo(demand->node, operands, which, demand->ends[i]);
    return isfinite(next->ends[0]) && isfinite(next->ends[1]);
}

// NaN unless one number would do for all, and not just because each is easy to please.
static double common_demand(const Demand demands[WITNESSES]) {
    double low = -INFINITY, high = INFINITY, widest = 0;
    for (const Demand *demand = demands; demand < demands + WITNESSES; demand++) {
        low = fmax(low, fmin(demand->ends[0], demand->ends[1]));
        high = fmin(high, fmax(demand->ends[0], demand->ends[1]));
        widest = fmax(widest, fabs(demand->ends[0] - demand->ends[1]));
    }
    return low <= high && widest < fabs(low) / 4 ? (low + high) / 2 : NAN;
}

static bool descend(Inquest *inquest, const Demand demands[WITNESSES], int depth) {
    double wanted = common_demand(demands);
    if (!depth && isfinite(wanted)) // they should all be alike, so they agree on anything
        return false;
    const LineageNode *node = demands->node;
    if (isfinite(wanted) && node && node->kind == NODE_ARITHMETIC && node->place &&
        !node_is(node, "cvt")) {
        Text text = {0};
        text_printf(&text,
                    "It gets %.4g from line %d. With %.4g in place of that, it and the next %d "
                    "elements would be right.",
                    demands->value, node->place->line, wanted, WITNESSES - 1);
        return inquest_conclude(inquest, CAUSE_ARITHMETIC, node->place, &text);
    }
    for (int which = 0; depth < DEEPEST && which < 3; which++) {
        Demand next[WITNESSES];
        int passed = 0;
        while (passed < WITNESSES && pass_on(&demands[passed], which, &next[passed]))
            passed++;
        if (passed == WITNESSES && descend(inquest, next, depth + 1))
            return true;
    }
    return false;
}

static Demand demand_of(const Inquest *inquest, const Lineage *lineage, size_t index) {
    double wanted = (double)answer_value(inquest->answer, index, inquest->scalar);
    double tolerance = answer_tolerance(inquest->answer, index, inquest->scalar);
    const LineageNode *root = lineage->is_truncated ? NULL : lineage->nodes.items;
    return (Demand){lineage,
                    root ? lineage_last_step(lineage) : NULL,
                    0,
                    {wanted - tolerance, wanted + tolerance}};
}

// All are off by one factor, as if a last step were missing.
static bool conclude_factor(Inquest *inquest, Demand demands[WITNESSES]) {
    const Argument *array = inquest->answer->array;
    const void *actual = inquest->recorded.attempt.actual[inquest->answer->argument];
    for (size_t i = 0; i < WITNESSES; i++)
        for (int end = 0; end < 2; end++)
            demands[i].ends[end] /= (double)scalar_read(
                inquest->scalar, argument_element(array, actual, inquest->index + i));
    double factor = common_demand(demands);
    if (!isfinite(factor))
        return false;
    Text text = {0};
    text_printf(&text, "It and the next %d elements would be right if they were %s by %.4g.",
                WITNESSES - 1, fabs(factor) < 1 ? "divided" : "multiplied",
                fabs(factor) < 1 ? 1 / factor : factor);
    return inquest_conclude(inquest, CAUSE_ARITHMETIC, NULL, &text);
}

bool conclude_shared_value(Inquest *inquest) {
    if (inquest->index + WITNESSES > argument_elements(inquest->answer->array) ||
        inquest->answer->array->judge || inquest->is_indirect)
        return false;
    Lineage lineages[WITNESSES] = {0};
    Demand demands[WITNESSES] = {demand_of(inquest, &inquest->lineage, inquest->index)};
    for (size_t i = 1; i < WITNESSES; i++) {
        lineages[i] = inquest_follow_other(inquest, inquest->index + i);
        demands[i] = demand_of(inquest, &lineages[i], inquest->index + i);
    }
    bool has_concluded = descend(inquest, demands, 0) ||
                         (!isfinite(common_demand(demands)) && conclude_factor(inquest, demands));
    for (size_t i = 1; i < WITNESSES; i++)
        lineage_free(&lineages[i]);
    return has_concluded;
}
