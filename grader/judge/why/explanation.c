#include "judge/why/explanation.h"

#include "judge/why/formula.h"
#include "judge/why/names.h"
#include "judge/why/numbers.h"
#include "judge/why/story.h"

#include <string.h>

void explanation_free(Explanation *explanation) {
    LIST_FREE(&explanation->inputs);
    LIST_FREE(&explanation->story);
    arena_free(&explanation->strings);
}

const char *explanation_take(Explanation *explanation, Text *text) {
    const char *kept = arena_string(&explanation->strings, text_string(text), text->length);
    text_free(text);
    return kept;
}

const char *explanation_say(Explanation *explanation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&explanation->strings, format, arguments);
    va_end(arguments);
    return text;
}

SourcePlace explanation_keep_place(Explanation *explanation, const SourcePlace *place) {
    if (!place || !place->file || !place->line)
        return (SourcePlace){0};
    return (SourcePlace){explanation_say(explanation, "%s", place->file), place->line, 0};
}

static const LineageNode *passed_on_by(const Lineage *lineage, const LineageNode *node) {
    const LineageSource *only = lineage_only_source(lineage, node);
    return only && only->node ? &lineage->nodes.items[only->node] : NULL;
}

const LineageNode *lineage_author(const Lineage *lineage) {
    const LineageNode *node = lineage->nodes.items;
    if (node && !lineage_only_source(lineage, node) && node->first_source) { // stored in parts
        uint32_t first = lineage->sources.items[node->first_source].node;
        node = first ? &lineage->nodes.items[first] : NULL;
    }
    while (node && node->kind != NODE_STORE && node->kind != NODE_ATOMIC)
        node = passed_on_by(lineage, node);
    return node;
}

const LineageNode *lineage_origin(const Lineage *lineage, const LineageNode *node) {
    for (const LineageSource *only; (only = lineage_only_source(lineage, node));) {
        if (!only->node)
            return only->bytes ? node : NULL;
        node = &lineage->nodes.items[only->node];
    }
    return node;
}

const LineageNode *lineage_origin_of(const Lineage *lineage, const LineageSource *source) {
    return source->node ? lineage_origin(lineage, &lineage->nodes.items[source->node]) : NULL;
}

const LineageNode *lineage_last_step(const Lineage *lineage) {
    const LineageNode *root = lineage->nodes.items, *origin = lineage_origin(lineage, root);
    if (!origin || origin->kind != NODE_MOVE || root->part.bytes != 2 ||
        !equal(origin->opcode ?: "", "mov.b32"))
        return origin;
    uint32_t half = root->part.offset / 2 % 2 ? origin->last_source : origin->first_source;
    return lineage_origin_of(lineage, &lineage->sources.items[half]);
}

static void tell_author(Explanation *explanation, const Telling *telling) {
    const LineageNode *author = lineage_author(telling->lineage);
    if (!author)
        return;
    name_blame_thread(explanation, telling->record, author->by);
    explanation->finding.place = explanation_keep_place(explanation, author->place);
    size_t atomics = 0;
    LIST_FOR_EACH (node, &telling->lineage->nodes)
        atomics += node->kind == NODE_ATOMIC && node->part.array == author->part.array &&
                   node->part.offset == author->part.offset;
    Text text = {0};
    if (author->kind == NODE_ATOMIC && atomics > 1)
        text_printf(&text, "It was put together by %zu atomics%s, the last from ", atomics,
                    telling->lineage->is_truncated ? " or more" : "");
    else
        text_append(&text, "It was computed by ");
    name_thread(&text, telling->record, author->by);
    text_append(&text, ".");
    explanation->author = explanation_take(explanation, &text);
}

void explanation_tell(Explanation *explanation, const Telling *telling) {
    if (!telling->lineage->nodes.count)
        return;
    tell_author(explanation, telling);
    story_tell(explanation, telling);
    if (telling->lineage->is_truncated) {
        explanation->limit = "Over a million steps went into it, and only the last are shown.";
        return;
    }
    const LineageNode *origin = lineage_last_step(telling->lineage);
    explanation->is_fetch = origin && node_is(origin, "tex");
    Text formula = {0};
    if (explanation->author && formula_write(&formula, telling))
        explanation->formula = explanation_take(explanation, &formula);
    text_free(&formula);
}

bool lineage_has_input(const Lineage *lineage, const LineageNode *node) {
    bool *is_behind = xcalloc(lineage->nodes.count, sizeof *is_behind), depends = false;
    is_behind[node - lineage->nodes.items] = true;
    for (; node < lineage->nodes.items + lineage->nodes.count && !depends; node++) {
        if (!is_behind[node - lineage->nodes.items])
            continue;
        depends = node->kind == NODE_UPLOAD && !node->part.array->is_parameter;
        FOR_EACH_SOURCE(source, lineage, node)
        is_behind[source->node] |= !source->is_choice;
    }
    free(is_behind);
    return depends;
}

bool lineage_has_block(const Lineage *lineage, RecordedThread thread) {
    LIST_FOR_EACH (node, &lineage->nodes)
        if (node->opcode && threads_share_block(node->by, thread))
            return true;
    return lineage->is_truncated;
}
