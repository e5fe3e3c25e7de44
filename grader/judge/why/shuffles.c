// A shuffle in a lineage that brings nothing from another lane.
#include "judge/why/inquest.h"
#include "judge/why/numbers.h"

static const LineageNode *shuffle_behind(const Lineage *lineage, const LineageSource *source) {
    while (source && source->node && lineage->nodes.items[source->node].kind == NODE_MOVE)
        source = lineage_only_source(lineage, &lineage->nodes.items[source->node]);
    const LineageNode *node = source ? &lineage->nodes.items[source->node] : NULL;
    return node && node->kind == NODE_SHUFFLE ? node : NULL;
}

static bool conclude_sum(Inquest *inquest, const LineageNode *sum) {
    const Lineage *lineage = &inquest->lineage;
    const LineageSource *first = &lineage->sources.items[sum->first_source];
    const LineageSource *second = &lineage->sources.items[first->next];
    const LineageNode *shuffle = shuffle_behind(lineage, second) ?: shuffle_behind(lineage, first);
    const LineageNode *origin = lineage_origin_of(lineage, first);
    if (!shuffle || !shuffle->place || !origin || origin != lineage_origin_of(lineage, second))
        return false;
    Text text = {0};
    text_printf(&text, "The shuffle on line %d gives ", shuffle->place->line);
    name_thread(&text, inquest->recorded.attempt.record, shuffle->by);
    text_append(&text, " the very value that it adds it to, so that counts twice.");
    return inquest_conclude(inquest, CAUSE_ARITHMETIC, shuffle->place, &text);
}

// What a lane receives is a move of the shuffle's value, with its lane as the choice.
static bool conclude_swapped(Inquest *inquest, const LineageNode *receipt) {
    const Lineage *lineage = &inquest->lineage;
    const LineageSource *value = lineage_only_source(lineage, receipt);
    const LineageSource *lane = &lineage->sources.items[receipt->first_source];
    const LineageNode *shuffle = value ? &lineage->nodes.items[value->node] : NULL;
    if (!shuffle || shuffle->kind != NODE_SHUFFLE || !shuffle->place || !lane->is_choice ||
        !lane->node || lineage_origin(lineage, shuffle) ||
        !lineage_has_input(lineage, &lineage->nodes.items[lane->node]))
        return false;
    Text text = {0};
    text_printf(&text,
                "The shuffle on line %d passes on a constant, and picks the lane by a value that "
                "comes from the input.",
                shuffle->place->line);
    inquest_conclude(inquest, CAUSE_ARITHMETIC, shuffle->place, &text);
    inquest->explanation->finding.help =
        "A shuffle's arguments are the mask, the value to pass on, and then the lane or distance.";
    return true;
}

bool conclude_idle_shuffle(Inquest *inquest) {
    LIST_FOR_EACH (node, &inquest->lineage.nodes)
        if (node->is_data &&
            (node_is(node, "add") ? conclude_sum(inquest, node) : conclude_swapped(inquest, node)))
            return true;
    return false;
}
