// Finds the element among what the GPU returned, and the inputs among what it was sent. The host
// may have staged or converted either, and then their values tell.
#include "judge/why/inquest.h"

#include <math.h>
#include <string.h>

enum { MOST_COMPARED = 64, MOST_PARTIAL_RESULTS = 4096, LARGEST_INDEXED = 1 << 18, WORD = 4 };

typedef struct {
    size_t position, count;
    uint32_t bytes;
} Returned;

static const Crossings *crossings_of(const Inquest *inquest) {
    return record_crossings(inquest->recorded.attempt.record);
}

// ---- The result ----

static bool holds_element(const Inquest *inquest, const uint8_t *bytes, ArgumentType type,
                          size_t index) {
    const Argument *array = inquest->answer->array;
    const void *actual = inquest->recorded.attempt.actual[inquest->answer->argument];
    uint8_t converted[sizeof(double)];
    Scalar own = {.type = inquest->scalar.type};
    long double value = scalar_read((Scalar){.type = type}, bytes);
    long double given = scalar_read(inquest->scalar, argument_element(array, actual, index));
    if (!isfinite(value))
        return value == given || (isnan(value) && isnan(given));
    scalar_write(own, converted, value);
    return scalar_read(own, converted) == given;
}

// The whole array, element by element, perhaps in another type.
static bool holds_result(const Inquest *inquest, const Crossing *crossing, ArgumentType type) {
    size_t count = argument_elements(inquest->answer->array), size = type_traits(type)->bytes;
    const uint8_t *bytes = crossing_bytes(crossings_of(inquest), crossing);
    bool holds = crossing->size >= count * size && crossing->size < 2 * count * size + 1024 &&
                 holds_element(inquest, bytes + inquest->index * size, type, inquest->index);
    for (size_t i = 0; holds && i < count; i += count / MOST_COMPARED + 1)
        holds = holds_element(inquest, bytes + i * size, type, i);
    return holds;
}

static Returned find_copied(const Inquest *inquest, size_t index) {
    const Crossings *crossings = crossings_of(inquest);
    size_t offset = index * argument_element_bytes(inquest->answer->array) + inquest->scalar.offset;
    uint32_t size = (uint32_t)type_traits(inquest->scalar.type)->bytes;
    Returned found = {0};
    LIST_FOR_EACH (crossing, &crossings->list)
        if (crossing->kind == CROSSING_RETURN &&
            crossing->host.argument == inquest->answer->argument &&
            offset >= crossing->host.offset &&
            offset + size <= crossing->host.offset + crossing->size)
            found = (Returned){crossing->position + offset - crossing->host.offset, 1, size};
    return found;
}

static Returned find_staged(const Inquest *inquest) {
    const ArgumentType types[] = {inquest->scalar.type, TYPE_DOUBLE, TYPE_FLOAT, TYPE_HALF,
                                  TYPE_INT64,           TYPE_INT};
    const Crossings *crossings = crossings_of(inquest);
    for (size_t i = crossings->list.count; !inquest->scalar.field && i-- > 0;) {
        const Crossing *crossing = &crossings->list.items[i];
        for (size_t k = 0; crossing->kind == CROSSING_RETURN && k < COUNT_OF(types); k++) {
            uint32_t size = (uint32_t)type_traits(types[k])->bytes;
            if (holds_result(inquest, crossing, types[k]))
                return (Returned){crossing->position + inquest->index * size, 1, size};
        }
    }
    return (Returned){0};
}

// Where it is the only one with that value; else, for a single result, all of the last return.
static Returned find_scattered(Inquest *inquest) {
    const Crossings *crossings = crossings_of(inquest);
    uint32_t size = (uint32_t)type_traits(inquest->scalar.type)->bytes;
    const Crossing *last = NULL;
    Returned found = {0};
    size_t matches = 0;
    LIST_FOR_EACH (crossing, &crossings->list) {
        last = crossing->kind == CROSSING_RETURN ? crossing : last;
        for (size_t at = 0; last == crossing && at + size <= crossing->size; at += size) {
            if (!holds_element(inquest, crossing_bytes(crossings, crossing) + at,
                               inquest->scalar.type, inquest->index))
                continue;
            found = (Returned){crossing->position + at, 1, size};
            matches++;
        }
    }
    if (argument_elements(inquest->answer->array) > 1)
        return matches == 1 && size >= WORD && inquest->given != 0 ? found : (Returned){0};
    inquest->is_indirect = true;
    return last && last->size <= (size_t)MOST_PARTIAL_RESULTS * WORD
               ? (Returned){last->position, last->size / WORD, WORD}
               : (Returned){0};
}

// ---- Inputs ----

enum { AMBIGUOUS = 1, FIRST_ELEMENT, ARGUMENT_BITS = 8 };

static void index_by_value(Inquest *inquest, int argument) {
    const Argument *input = inquest_argument(inquest, argument);
    if (input->type != TYPE_FLOAT || argument_elements(input) > LARGEST_INDEXED)
        return;
    for (size_t i = 0; i < argument_elements(input); i++) {
        uint32_t bits;
        memcpy(&bits, &input->floats[i], sizeof bits);
        uint64_t *known = map_slot(&inquest->by_value, bits);
        *known =
            *known || !bits ? AMBIGUOUS : FIRST_ELEMENT + (i << ARGUMENT_BITS | (size_t)argument);
    }
}

static InputElement find_by_value(const Inquest *inquest, const LineageNode *upload) {
    uint32_t bits = (uint32_t)upload->value;
    if (upload->part.bytes == sizeof(double)) {
        double wide;
        memcpy(&wide, &upload->value, sizeof wide);
        memcpy(&bits, &(float){(float)wide}, sizeof bits);
    }
    const uint64_t *known = upload->part.bytes >= WORD ? map_find(&inquest->by_value, bits) : NULL;
    if (!known || *known == AMBIGUOUS)
        return (InputElement){-1, 0};
    uint64_t code = *known - FIRST_ELEMENT;
    return (InputElement){(int)(code % (1 << ARGUMENT_BITS)), code >> ARGUMENT_BITS};
}

InputElement inquest_input_of(const Inquest *inquest, const LineageNode *upload) {
    if (upload->kind != NODE_UPLOAD || upload->part.array->is_parameter)
        return (InputElement){-1, 0};
    const Crossing *crossing = crossings_at(crossings_of(inquest), upload->position);
    int argument = crossing->host.argument;
    size_t offset = crossing->host.offset + (upload->position - crossing->position);
    for (int i = 0; argument < 0 && i < (int)inquest->problem->argument_count; i++)
        LIST_FOR_EACH (link, &inquest->links[i])
            if (upload->position - link->position < link->size) {
                argument = i;
                offset = link->offset + (upload->position - link->position);
            }
    if (argument < 0 || argument >= (int)inquest->problem->argument_count ||
        offset >= argument_bytes(inquest_argument(inquest, argument)))
        return find_by_value(inquest, upload);
    return (InputElement){argument,
                          offset / argument_element_bytes(inquest_argument(inquest, argument))};
}

static size_t columns_of(const Argument *array) {
    return array->is_matrix ? array->columns : 0;
}

void inquest_name(Text *out, const Inquest *inquest, InputElement element) {
    const Argument *array = inquest_argument(inquest, element.argument);
    name_element(out, array->name, columns_of(array), element.index);
}

void inquest_name_all(Text *out, const Inquest *inquest, int argument, const Indices *indices) {
    const Argument *array = inquest_argument(inquest, argument);
    name_elements(out, array->name, columns_of(array), indices);
}

// One read may take several elements.
static size_t elements_in(const Inquest *inquest, const LineageNode *upload, InputElement first) {
    const Argument *array = inquest_argument(inquest, first.argument);
    bool is_converted = upload->part.bytes == sizeof(double) && array->type == TYPE_FLOAT &&
                        !inquest->links[first.argument].count;
    size_t count = is_converted ? 1 : upload->part.bytes / argument_element_bytes(array);
    size_t left = argument_elements(array) - first.index;
    return !count ? 1 : count < left ? count : left;
}

static bool name_input(const void *context, const LineageNode *upload, CallersPart *part) {
    InputElement input = inquest_input_of(context, upload);
    if (input.argument < 0)
        return false;
    const Argument *array = inquest_argument(context, input.argument);
    *part = (CallersPart){array->name, columns_of(array), input.index,
                          elements_in(context, upload, input)};
    return true;
}

Telling inquest_telling(const Inquest *inquest) {
    return (Telling){inquest->recorded.attempt.record, &inquest->lineage,
                     inquest->checker->program->session, name_input, inquest};
}

static bool is_upload_of(const Inquest *inquest, const LineageNode *node, InputElement input) {
    InputElement first = inquest_input_of(inquest, node);
    return first.argument == input.argument &&
           input.index - first.index < elements_in(inquest, node, first);
}

bool *inquest_reach(const Inquest *inquest, InputElement input) {
    const Lineage *lineage = &inquest->lineage;
    bool *is_reached = xcalloc(lineage->nodes.count + 1, sizeof *is_reached);
    for (size_t i = lineage->nodes.count; i-- > 1;) {
        is_reached[i] = is_upload_of(inquest, &lineage->nodes.items[i], input);
        FOR_EACH_SOURCE(source, lineage, &lineage->nodes.items[i])
        is_reached[i] |= !source->is_choice && is_reached[source->node];
    }
    return is_reached;
}

const LineageNode *inquest_read_of(const Inquest *inquest, InputElement input) {
    const Lineage *lineage = &inquest->lineage;
    const LineageNode *first = NULL;
    bool *is_reached = inquest_reach(inquest, input);
    LIST_FOR_EACH (node, &lineage->nodes)
        if (node->kind == NODE_LOAD && is_reached[node - lineage->nodes.items])
            first = node;
    free(is_reached);
    return first;
}

static void flag_used_inputs(Inquest *inquest) {
    LIST_FOR_EACH (node, &inquest->lineage.nodes) {
        InputElement first = inquest_input_of(inquest, node);
        for (size_t i = 0; first.argument >= 0 && i < elements_in(inquest, node, first); i++)
            inquest->flags[first.argument][first.index + i] |=
                INPUT_USED | (node->is_data ? INPUT_IS_DATA : 0);
    }
}

// A trace has no limit, but does not tell data from indices.
static void flag_traced_inputs(Inquest *inquest, Returned returned) {
    const Attempt *attempt = &inquest->recorded.attempt;
    uint8_t *marks = marks_new(attempt);
    marks_set(marks, returned.position, returned.bytes * returned.count, MARK_REACHED);
    record_trace_back(attempt->record, marks, (Tracing){FOLLOW_DATA, 0});
    inquest->knows_inputs = true;
    for (int i = 0; i < (int)inquest->problem->argument_count; i++) {
        const Argument *input = inquest_argument(inquest, i);
        inquest->knows_inputs &= inquest->links[i].count || !argument_is_input(input);
        LIST_FOR_EACH (link, &inquest->links[i])
            for (size_t at = 0; at < link->size; at++)
                if (marks[link->position + at] & MARK_REACHED)
                    inquest->flags[i][(link->offset + at) / argument_element_bytes(input)] |=
                        INPUT_USED | INPUT_IS_DATA;
    }
    free(marks);
}

Lineage inquest_follow_other(const Inquest *inquest, size_t index) {
    Returned returned = find_copied(inquest, index);
    return returned.count ? lineage_of_returned(inquest->recorded.attempt.record, returned.position,
                                                returned.bytes, 1)
                          : (Lineage){0};
}

Fate inquest_fate(const Inquest *inquest, InputElement input, Following following, int line) {
    size_t size = argument_element_bytes(inquest_argument(inquest, input.argument));
    size_t position = links_position_of(&inquest->links[input.argument], input.index * size);
    const LineageNode *author = lineage_author(&inquest->lineage);
    FateQuestion question = {position, size, following, line,
                             author ? author->by : (RecordedThread){.launch = SIZE_MAX}};
    return position == SIZE_MAX ? (Fate){0}
                                : record_fate(inquest->recorded.attempt.record, question);
}

int inquest_results_of(const Inquest *inquest, const Fate *fate, Indices *indices) {
    int argument = -1;
    LIST_FOR_EACH (position, &fate->returned) {
        const Crossing *crossing = crossings_at(crossings_of(inquest), *position);
        int own = crossing->host.argument;
        if (own < 0 || own >= (int)inquest->problem->argument_count ||
            (argument >= 0 && own != argument && own != inquest->answer->argument))
            continue;
        indices->count = own == argument ? indices->count : 0;
        argument = own;
        LIST_PUSH(indices, (crossing->host.offset + *position - crossing->position) /
                               argument_element_bytes(inquest_argument(inquest, own)));
    }
    indices_tidy(indices);
    return argument;
}

SourcePlace inquest_host_place(const Inquest *inquest, uint32_t site) {
    return session_place(inquest->checker->program->session, site);
}

bool inquest_follow(Inquest *inquest) {
    const Attempt *attempt = &inquest->recorded.attempt;
    if (!record_has_flow(attempt->record))
        return false;
    for (int i = 0; i < (int)inquest->problem->argument_count; i++) {
        if (!argument_is_input(inquest_argument(inquest, i)))
            continue;
        inquest->links[i] = links_to_input(attempt, i);
        if (!inquest->links[i].count)
            index_by_value(inquest, i);
    }
    Returned returned = find_copied(inquest, inquest->index);
    const uint8_t *bytes = (const uint8_t *)crossings_of(inquest)->bytes.data;
    inquest->is_indirect = returned.count && !holds_element(inquest, bytes + returned.position,
                                                            inquest->scalar.type, inquest->index);
    returned = returned.count ? returned : find_staged(inquest);
    returned = returned.count ? returned : find_scattered(inquest);
    if (returned.count)
        inquest->lineage =
            lineage_of_returned(attempt->record, returned.position, returned.bytes, returned.count);
    if (inquest->lineage.nodes.count && inquest->checker->lab->kind == LAB_KERNEL &&
        !inquest->is_indirect)
        record_name_array(attempt->record, inquest->lineage.nodes.items->part.array,
                          inquest->answer->array->name);
    inquest->knows_inputs = inquest->lineage.nodes.count > 0;
    if (inquest->lineage.is_truncated)
        flag_traced_inputs(inquest, returned);
    else
        flag_used_inputs(inquest);
    return inquest->lineage.nodes.count > 0;
}
