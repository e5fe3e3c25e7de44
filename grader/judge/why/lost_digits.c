// A step of a lineage whose type could not hold the value.
#include "judge/why/formula.h"
#include "judge/why/inquest.h"
#include "judge/why/numbers.h"

#include <math.h>

// An integer division with a remainder, whose result then becomes a real number.
static bool conclude_division(Inquest *inquest, const LineageNode *conversion) {
    const Lineage *lineage = &inquest->lineage;
    const LineageNode *node =
        lineage_origin_of(lineage, &lineage->sources.items[conversion->first_source]);
    if (!node || !node->place || !node_is(node, "div") || number_of_node(node).is_real ||
        !number_of_node(conversion).is_real)
        return false;
    const LineageSource *first = &lineage->sources.items[node->first_source];
    TypedValue dividend = number_of_operand(node, first);
    TypedValue divisor = number_of_operand(node, &lineage->sources.items[first->next]);
    if (!dividend.is_known || !divisor.is_known || !(fabs(fmod(dividend.value, divisor.value)) > 0))
        return false;
    // A row's number is such a quotient too, but then the dividend differs from thread to thread.
    const LineageNode *source = lineage_origin_of(lineage, first);
    if (!source || source->kind != NODE_UPLOAD)
        return false;
    Text text = {0};
    text_printf(&text, "On line %d, %.0f / %.0f is a division of integers, and gives %.0f.",
                node->place->line, dividend.value, divisor.value,
                trunc(dividend.value / divisor.value));
    return inquest_conclude(inquest, CAUSE_LOST_DIGITS, node->place, &text);
}

// Only of data: a coordinate is often cut on purpose. And only where the right value has such
// digits, and the loss is beyond its tolerance.
static bool loses_digits(const Inquest *inquest, const LineageNode *node, TypedValue before) {
    TypedValue after = number_of_node(node);
    const TypeTraits *result = type_traits(inquest->scalar.type);
    bool leaves_results_kind =
        before.is_real == result->is_real && after.is_real != result->is_real;
    bool is_narrower =
        type_of_result(node).bits < 8 * (int)result->bytes && (after.is_real || !before.is_real);
    if (!before.is_known || !after.is_known || !isfinite(before.value) ||
        !(leaves_results_kind || is_narrower))
        return false;
    // Whether a narrow integer has a sign does not show, so it must be too large either way.
    double range = exp2(type_of_result(node).bits);
    if (!before.is_real && !after.is_real)
        return before.value < -range / 2 || before.value >= range;
    return fabs(after.value - before.value) > inquest->tolerance;
}

// The float among the inputs that has these bits.
static InputElement find_float(const Inquest *inquest, uint32_t bits) {
    LIST_FOR_EACH (node, &inquest->lineage.nodes) {
        InputElement input =
            node->value == bits ? inquest_input_of(inquest, node) : (InputElement){-1, 0};
        if (input.argument >= 0 && inquest_argument(inquest, input.argument)->type == TYPE_FLOAT)
            return input;
    }
    return (InputElement){-1, 0};
}

static bool conclude_misread(Inquest *inquest, const LineageNode *conversion, int *tried) {
    const LineageSource *source = &inquest->lineage.sources.items[conversion->first_source];
    TypedValue read = number_of_operand(conversion, source);
    if (!read.is_known || read.is_real || fabs(read.value) < 1 << 24 ||
        type_of_operands(conversion).bits != 32 || !type_traits(inquest->scalar.type)->is_real ||
        !number_of_node(conversion).is_real)
        return false;
    InputElement input = find_float(inquest, (uint32_t)source->value);
    ++*tried;
    if (input.argument < 0)
        return false;
    Text text = {0};
    text_printf(&text, "On line %d, the bits of ", conversion->place->line);
    inquest_name(&text, inquest, input);
    text_append(&text, ", which is a float, are taken for an integer.");
    return inquest_conclude(inquest, CAUSE_LOST_DIGITS, conversion->place, &text);
}

// Of whole numbers, for a result that is an integer.
static bool conclude_rounded_sum(Inquest *inquest, const LineageNode *sum) {
    Operand terms[3];
    formula_operands(&inquest->lineage, sum, terms);
    double first = terms[0].number.value, second = terms[1].number.value;
    TypedValue result = number_of_node(sum);
    if (type_traits(inquest->scalar.type)->is_real || !result.is_real || !result.is_known ||
        !terms[0].number.is_known || !terms[1].number.is_known || first != trunc(first) ||
        second != trunc(second) || !(fabs(first + second - result.value) >= 1))
        return false;
    Text text = {0};
    text_printf(&text, "On line %d, %.0f + %.0f is added in floating point, and gives %.0f.",
                sum->place->line, first, second, result.value);
    inquest_note(inquest, sum->place, "rounded here");
    return inquest_conclude(inquest, CAUSE_LOST_DIGITS, NULL, &text);
}

static bool conclude_narrow_store(Inquest *inquest, const LineageNode *store) {
    const TypeTraits *result = type_traits(inquest->scalar.type);
    const LineageNode *origin = lineage_origin(&inquest->lineage, store);
    int bits = 8 * (int)store->part.bytes;
    if (result->is_real || store->part.bytes >= result->bytes || !origin || !origin->has_value ||
        origin->part.bytes != sizeof(int32_t) || inquest_input_of(inquest, origin).argument < 0)
        return false;
    int32_t value = (int32_t)origin->value;
    if (value >= -exp2(bits - 1) && value < exp2(bits))
        return false;
    Text text = {0};
    text_printf(&text, "On line %d, %d is cut to %d bits, which cannot hold it.",
                store->place->line, value, bits);
    return inquest_conclude(inquest, CAUSE_LOST_DIGITS, store->place, &text);
}

// The compiler reads no more of an integer than the narrower variable that takes it can hold.
static bool conclude_narrow_read(Inquest *inquest, const LineageNode *load) {
    const LineageNode *upload = lineage_origin(&inquest->lineage, load);
    InputElement input = upload ? inquest_input_of(inquest, upload) : (InputElement){-1, 0};
    if (input.argument < 0 || !inquest->links[input.argument].count)
        return false;
    const Argument *array = inquest_argument(inquest, input.argument);
    const TypeTraits *type = type_traits(array->type);
    if (type->is_real || array->type == TYPE_STRUCT || upload->part.bytes >= type->bytes)
        return false;
    LIST_FOR_EACH (node, &inquest->lineage.nodes) // the rest may be read apart
        if (node->kind == NODE_UPLOAD && node->position != upload->position &&
            node->position - upload->position + type->bytes < 2 * type->bytes &&
            inquest_input_of(inquest, node).index == input.index)
            return false;
    int bits = 8 * (int)upload->part.bytes;
    double value = (double)argument_value(array, array->values, input.index);
    if (value >= -exp2(bits - 1) && value < exp2(bits))
        return false;
    Text text = {0};
    text_printf(&text, "On line %d, ", load->place->line);
    inquest_name(&text, inquest, input);
    text_printf(&text, " = %.0f is cut to %d bits, which cannot hold it.", value, bits);
    return inquest_conclude(inquest, CAUSE_LOST_DIGITS, load->place, &text);
}

bool conclude_lost_digits(Inquest *inquest) {
    enum { MOST_TRIED = 8 };
    const Lineage *lineage = &inquest->lineage;
    int tried = 0;
    for (size_t i = lineage->nodes.count; i-- > 0 && tried < MOST_TRIED;) {
        const LineageNode *node = &lineage->nodes.items[i];
        if (node->is_data && node->place && node_is(node, "add") &&
            conclude_rounded_sum(inquest, node))
            return true;
        if (node->is_data && node->place && node->kind == NODE_STORE &&
            conclude_narrow_store(inquest, node))
            return true;
        if (node->is_data && node->place && node->kind == NODE_LOAD &&
            node->part.bytes < node->part.array->element_bytes &&
            (tried++, conclude_narrow_read(inquest, node)))
            return true;
        if (node->kind != NODE_ARITHMETIC || !node_is(node, "cvt") || !node->place)
            continue;
        if (node->is_data &&
            (conclude_division(inquest, node) || conclude_misread(inquest, node, &tried)))
            return true;
        const LineageSource *source = &lineage->sources.items[node->first_source];
        NumberType type = type_of_operands(node);
        type.letter = type.letter == 'u' ? 's' : type.letter;
        TypedValue before = number_read(type, source->has_value, source->value);
        bool cuts_index = !node->is_data && !before.is_real && type_of_result(node).bits == 16;
        if (!loses_digits(inquest, node, before) ||
            !(cuts_index || (node->is_data && (tried++, lineage_has_input(lineage, node)))))
            continue;
        Text text = {0};
        text_printf(&text, "On line %d, ", node->place->line);
        number_append(&text, before);
        TypedValue after = number_of_node(node);
        bool is_to_real = after.is_real && !before.is_real;
        if (is_to_real) {
            text_printf(&text, " is rounded to the floating-point number %.0f", after.value);
        } else if (before.is_real) {
            text_append(&text, after.is_real ? " is rounded to " : " is cut to the integer ");
            number_append(&text, after);
        } else {
            text_printf(&text, " is cut to %d bits, which cannot hold it",
                        type_of_result(node).bits);
        }
        text_append(&text, ".");
        return inquest_conclude(inquest, CAUSE_LOST_DIGITS, node->place, &text);
    }
    return false;
}
