// Finds an input that has another effect on the program's value than on the right one. It takes
// only runs, so it also serves where the lineage is of no use.
#include "judge/why/numbers.h"
#include "judge/why/trials.h"

#include <math.h>

enum { CLEAR_MARGIN = 50 }; // times the tolerance, or any curve would pass for a line

typedef struct {
    InputElement input;
    double given[DRAWS], wanted[DRAWS]; // changes
} Witness;

static bool are_close(double a, double b, double slack) {
    return fabs(a - b) <= slack + 2e-4 * fmax(fabs(a), fabs(b));
}

static double slack_of(const Inquest *inquest) {
    bool is_real = type_traits(inquest->scalar.type)->is_real;
    return 2 * inquest->tolerance + (is_real ? 1e-6 * fabs((double)inquest->given) : 0);
}

typedef enum { EFFECT_UNKNOWN, EFFECT_RIGHT, EFFECT_WRONG } Effect;

static Effect effect_of(Inquest *inquest, const InputElement *inputs, size_t count, int draw) {
    double given = trials_program(inquest, inputs, count, draw);
    if (isnan(given))
        return EFFECT_UNKNOWN;
    return are_close(given, trials_reference(inquest, inputs, count, draw), slack_of(inquest))
               ? EFFECT_RIGHT
               : EFFECT_WRONG;
}

// Halves the inputs until one is left, and tries that by itself.
static Effect find_witness(Inquest *inquest, InputElements inputs, Witness *witness) {
    Effect effect = EFFECT_RIGHT;
    int draw = -1;
    while (effect == EFFECT_RIGHT && ++draw < DRAWS)
        effect = effect_of(inquest, inputs.items, inputs.count, draw);
    if (effect != EFFECT_WRONG)
        return effect;
    while (inputs.count > 1) {
        size_t half = inputs.count / 2;
        effect = effect_of(inquest, inputs.items, half, draw);
        if (effect == EFFECT_UNKNOWN)
            return effect;
        inputs.items += effect == EFFECT_WRONG ? 0 : half;
        inputs.count = effect == EFFECT_WRONG ? half : inputs.count - half;
    }
    witness->input = inputs.items[0];
    for (int i = 0; i < DRAWS; i++) {
        witness->given[i] = trials_program(inquest, inputs.items, 1, i);
        witness->wanted[i] = trials_reference(inquest, inputs.items, 1, i);
        if (isnan(witness->given[i]))
            return EFFECT_UNKNOWN;
    }
    return are_close(witness->given[draw], witness->wanted[draw], slack_of(inquest))
               ? EFFECT_UNKNOWN
               : EFFECT_WRONG;
}

// NaN unless the changes are in proportion to the input's.
static double weight_of(Inquest *inquest, InputElement input, const double changes[DRAWS]) {
    double first = trials_step(inquest, input, 0), second = trials_step(inquest, input, 1);
    int larger = fabs(second) > fabs(first);
    double weight = changes[larger] / (larger ? second : first);
    double other = weight * (larger ? first : second);
    bool is_clear = fabs(changes[larger]) > CLEAR_MARGIN * slack_of(inquest) ||
                    (changes[0] == 0 && changes[1] == 0);
    return is_clear && first != second && are_close(other, changes[!larger], slack_of(inquest))
               ? weight
               : NAN;
}

// Two points of a gentle curve may well lie in line.
static bool is_linear(Inquest *inquest, InputElement input, double weight) {
    for (int draw = DRAWS; draw < ALL_DRAWS; draw++)
        if (!are_close(trials_reference(inquest, &input, 1, draw),
                       weight * trials_step(inquest, input, draw), slack_of(inquest) / 2))
            return false;
    return true;
}

// By the name of the one other input or number that has this value, if there is one.
static void append_weight(Text *out, const Inquest *inquest, double weight, int apart_from) {
    InputElement found = {-1, 0};
    size_t matches = 0;
    for (int i = 0;
         i < (int)inquest->problem->argument_count && !are_close(weight, round(weight), 0); i++) {
        const Argument *other = inquest_argument(inquest, i);
        size_t count = other->role == ROLE_NUMBER ? 1 : argument_elements(other);
        for (size_t k = 0; i != apart_from && other->role != ROLE_RESULT && k < count; k++) {
            if ((other->role != ROLE_NUMBER &&
                 !(inquest->flags[i][k] & (INPUT_USED | INPUT_NEEDED))) ||
                !are_close((double)argument_value(other, other->values, k), weight, 0))
                continue;
            found = (InputElement){i, k};
            matches++;
        }
    }
    if (matches != 1)
        text_printf(out, "%.4g", weight);
    else if (inquest_argument(inquest, found.argument)->role == ROLE_NUMBER)
        text_append(out, inquest_argument(inquest, found.argument)->name);
    else
        inquest_name(out, inquest, found);
}

// The step on its way that subtracts it, takes it twice, or else multiplies it. Failing those, the
// last that works with it.
static const SourcePlace *find_step(const Inquest *inquest, InputElement input, double ratio) {
    const Lineage *lineage = &inquest->lineage;
    bool *is_reached = inquest_reach(inquest, input);
    const LineageNode *last = NULL, *telling = NULL;
    LIST_FOR_EACH (node, &lineage->nodes) {
        if (!node->is_data || !is_reached[node - lineage->nodes.items] ||
            (node->kind != NODE_ARITHMETIC && node->kind != NODE_ATOMIC))
            continue;
        size_t reached = 0;
        FOR_EACH_SOURCE(source, lineage, node)
        reached += !source->is_choice && is_reached[source->node];
        bool subtracts =
            node_is(node, "neg") ||
            (node_is(node, "sub") && is_reached[lineage->sources.items[node->last_source].node]);
        bool multiplies = node_is(node, "mul") || node_is(node, "fma") || node_is(node, "div");
        last = last ? last : node;
        if (are_close(ratio, -1, 0) ? subtracts
                                    : reached > 1 || (multiplies && !telling) ||
                                          (multiplies && !are_close(ratio, round(ratio), 0)))
            telling = node;
    }
    free(is_reached);
    return telling ? telling->place : last ? last->place : NULL;
}

// How many times its right effect it has, if that is the same for each change; else NaN.
static double ratio_of(const Inquest *inquest, const Witness *witness) {
    int larger = fabs(witness->wanted[1]) > fabs(witness->wanted[0]);
    double ratio = witness->given[larger] / witness->wanted[larger];
    return fabs(witness->wanted[larger]) > CLEAR_MARGIN * slack_of(inquest) &&
                   are_close(ratio * witness->wanted[!larger], witness->given[!larger],
                             slack_of(inquest))
               ? ratio
               : NAN;
}

static const LineageNode *find_second_read(const Lineage *lineage, const LineageNode *first) {
    const LineageNode *second = NULL;
    LIST_FOR_EACH (node, &lineage->nodes)
        if (first && node < first && node->kind == NODE_LOAD &&
            node->part.array == first->part.array && node->part.offset == first->part.offset &&
            lineage->sources.items[node->first_source].node ==
                lineage->sources.items[first->first_source].node)
            second = node;
    return second;
}

// Then a weight that is a whole multiple of the right one is only a wrong factor.
static bool comes_one_way(const Inquest *inquest, InputElement input) {
    const Lineage *lineage = &inquest->lineage;
    const LineageNode *read = inquest_read_of(inquest, input), *root = lineage->nodes.items;
    if (!read || lineage->is_truncated || find_second_read(lineage, read))
        return false;
    double *ways = xcalloc(lineage->nodes.count, sizeof *ways);
    ways[0] = 1;
    for (const LineageNode *node = root; node < read; node++)
        FOR_EACH_SOURCE(source, lineage, node) {
            if (source->node && !source->is_choice)
                ways[source->node] += ways[node - root];
        }
    bool is_one = ways[read - root] == 1;
    free(ways);
    return is_one;
}

// If it is read more than once, from the array that the host sent it to. Returns the place.
static const SourcePlace *append_readers(Text *out, const Inquest *inquest, InputElement input) {
    const LineageNode *first = inquest_read_of(inquest, input);
    const LineageNode *second = find_second_read(&inquest->lineage, first);
    if (!second || !second->place)
        return NULL;
    text_append(out, " It was read by ");
    name_thread(out, inquest->recorded.attempt.record, first->by);
    text_append(out, ", and again by ");
    name_thread(out, inquest->recorded.attempt.record, second->by);
    text_append(out, ".");
    return second->place;
}

static bool conclude_from(Inquest *inquest, const Witness *witness) {
    Text text = {0};
    InputElement input = witness->input;
    double given = weight_of(inquest, input, witness->given);
    double wanted = weight_of(inquest, input, witness->wanted);
    wanted = is_linear(inquest, input, wanted) ? wanted : NAN;
    double ratio = isfinite(given / wanted) ? given / wanted : ratio_of(inquest, witness);
    bool is_repeated =
        ratio > 1.5 && are_close(ratio, round(ratio), 0) && !comes_one_way(inquest, input);
    const SourcePlace *place = NULL;
    bool is_ignored = witness->given[0] == 0 && witness->given[1] == 0;
    bool is_needless = witness->wanted[0] == 0 && witness->wanted[1] == 0;
    bool may_be_rounding =
        inquest->flags[input.argument][input.index] & INPUT_IS_DATA &&
        fabs(witness->wanted[0]) + fabs(witness->wanted[1]) < CLEAR_MARGIN * slack_of(inquest);
    if (is_ignored && may_be_rounding)
        return false;
    if (!is_ignored && !is_needless && !isfinite(given / wanted) && !is_repeated &&
        !are_close(ratio, -1, 0))
        return false;
    // It may only have come in with its other value, as into a histogram's bin.
    bool is_in = inquest->flags[input.argument][input.index] & INPUT_USED;
    text_append(&text, is_ignored || is_needless ? "Changing " : is_in ? "In it, " : "The input ");
    inquest_name(&text, inquest, input);
    if (is_ignored) {
        const Argument *array = inquest_argument(inquest, input.argument);
        const LineageNode *read = is_in ? inquest_read_of(inquest, input) : NULL;
        if (read) {
            text_printf(&text, ", which is %.9Lg,",
                        argument_value(array, array->values, input.index));
            place = read->place;
        }
        text_append(&text, " changes the right value, but not yours.");
        if (!(inquest->flags[input.argument][input.index] & INPUT_USED) &&
            inquest->lineage.nodes.count && !inquest->lineage.is_truncated)
            return conclude_fate(inquest, &input, 1, &text);
    } else if (is_needless) {
        text_append(&text, " changes yours, but not the right value.");
    } else if (are_close(ratio, -1, 0)) {
        text_append(&text, " has the wrong sign.");
    } else if (is_repeated) {
        text_printf(&text, " counts %.0f times, and should count once.", ratio);
        place = append_readers(&text, inquest, input);
    } else {
        text_append(&text, " is multiplied by ");
        append_weight(&text, inquest, given, input.argument);
        text_append(&text, ", and should be by ");
        append_weight(&text, inquest, wanted, input.argument);
        text_append(&text, ".");
    }
    return inquest_conclude(inquest,
                            is_ignored    ? CAUSE_MISSING_INPUTS
                            : is_needless ? CAUSE_EXTRA_INPUTS
                                          : CAUSE_ARITHMETIC,
                            place ? place : find_step(inquest, input, ratio), &text);
}

// The first step that adds a constant of that size.
static const SourcePlace *find_offset(const Inquest *inquest, double offset) {
    const Lineage *lineage = &inquest->lineage;
    const SourcePlace *place = NULL;
    LIST_FOR_EACH (node, &lineage->nodes)
        FOR_EACH_SOURCE(source, lineage, node)
    if (node->is_data && node->kind == NODE_ARITHMETIC && source->has_value &&
        !lineage_origin_of(lineage, source) &&
        are_close(number_of_operand(node, source).value, offset, slack_of(inquest)))
        place = node->place;
    return place;
}

static const LineageNode *find_fill(const Inquest *inquest, double offset) {
    Scalar scalar = {.type = inquest->scalar.type};
    LIST_FOR_EACH (node, &inquest->lineage.nodes)
        if (node->is_data && node->kind == NODE_FILL && node->value &&
            node->part.bytes == type_traits(scalar.type)->bytes &&
            are_close((double)scalar_read(scalar, &node->value), offset, slack_of(inquest)))
            return node;
    return NULL;
}

// The right value changes with the inputs, and the error does not.
static bool conclude_offset(Inquest *inquest, const InputElements *inputs) {
    double offset = (double)(inquest->given - inquest->wanted);
    const LineageNode *fill = find_fill(inquest, offset);
    for (int draw = 0; draw < DRAWS; draw++) {
        double wanted = trials_reference(inquest, inputs->items, inputs->count, draw);
        double given = trials_program(inquest, inputs->items, inputs->count, draw);
        if (!((fill || fabs(wanted) > slack_of(inquest)) &&
              fabs(given - wanted) < 1e-3 * fabs(offset)))
            return false;
    }
    Text text = {0};
    if (fill) {
        SourcePlace place = inquest_host_place(inquest, fill->site);
        text_append(&text, "It is off by just what it starts from: the host fills ");
        name_part(&text, fill->part);
        text_printf(&text, " with bytes that make %.9g.", offset);
        return inquest_conclude(inquest, CAUSE_HOST, &place, &text);
    }
    text_printf(&text, "With other inputs too, it is %.3g too %s.", fabs(offset),
                offset > 0 ? "large" : "small");
    return inquest_conclude(inquest, CAUSE_ARITHMETIC, find_offset(inquest, offset), &text);
}

bool conclude_weights(Inquest *inquest) {
    InputElements inputs = trials_choose(inquest, -1, 0, 0);
    Witness witness;
    Effect effect = inputs.count && inquest->trial && isfinite(inquest->given)
                        ? find_witness(inquest, inputs, &witness)
                        : EFFECT_UNKNOWN;
    bool has_concluded = effect == EFFECT_RIGHT
                             ? conclude_offset(inquest, &inputs)
                             : effect == EFFECT_WRONG && conclude_from(inquest, &witness);
    LIST_FREE(&inputs);
    return has_concluded;
}
