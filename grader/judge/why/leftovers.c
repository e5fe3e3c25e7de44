// A value from before the call that got into the element.
#include "judge/why/inquest.h"

static const LineageNode *find_user(const Lineage *lineage, const LineageNode *node) {
    LIST_FOR_EACH (source, &lineage->sources)
        if (&lineage->nodes.items[source->node] == node)
            return &lineage->nodes.items[source->user];
    return node;
}

// `constant` remembers the last one that is not.
static bool is_stored_to(const Inquest *inquest, const RecordedArray *array,
                         const RecordedArray **constant) {
    if (array == *constant)
        return false;
    RecordedAccesses stores = record_stores_to(inquest->recorded.attempt.record, array);
    bool is_stored = stores.count > 0;
    LIST_FREE(&stores);
    *constant = is_stored ? *constant : array;
    return is_stored;
}

// A table that a variable starts with is unwritten too, so that counts only with more evidence.
bool conclude_leftover(Inquest *inquest, bool is_repeatable) {
    const Lineage *lineage = &inquest->lineage;
    const RecordedArray *constant = NULL;
    bool is_unset = inquest_is_unset(inquest);
    Text text = {0};
    LIST_FOR_EACH (node, &lineage->nodes) {
        InputElement input = inquest_input_of(inquest, node);
        if (node->is_data && input.argument >= 0 &&
            inquest_argument(inquest, input.argument)->role == ROLE_RESULT) {
            text_append(&text, "It includes what ");
            inquest_name(&text, inquest, input);
            text_append(&text, " held before the call.");
            return inquest_conclude(inquest, CAUSE_LEFTOVER, find_user(lineage, node)->place,
                                    &text);
        }
        if (node->is_data && lineage_reads_unwritten(lineage, node) &&
            (is_unset || !(node->has_value && !node->value)) &&
            (!is_repeatable || node->part.array->is_shared ||
             is_stored_to(inquest, node->part.array, &constant))) {
            text_append(&text, "It includes what ");
            name_part(&text, node->part);
            text_append(&text, node->part.array->is_shared
                                   ? " held before any thread of the block wrote there."
                                   : " held before the call: nothing in the call set that first.");
            return inquest_conclude(inquest, CAUSE_LEFTOVER, node->place, &text);
        }
    }
    return false;
}
