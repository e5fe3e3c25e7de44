#include "judge/why/story.h"

#include "base/map.h"
#include "judge/why/names.h"
#include "judge/why/numbers.h"

enum { MOST_ROWS = 30, MOST_DEEDS = 8 };

// What a line did, of one kind and to one array.
typedef struct {
    NodeKind kind;
    bool is_choice, is_unwritten;
    const char *array, *origin; // the device's name, and for an upload the caller's
    size_t columns, count;
    Indices indices;
    const LineageNode *last;
} Deed;

typedef struct {
    const char *kernel; // NULL for the host
    SourcePlace place;
    Deed deeds[MOST_DEEDS];
    size_t deed_count;
    RecordedThread first;
    Map threads, blocks, launches;
} Row;

typedef struct {
    const Telling *telling;
    Row rows[MOST_ROWS];
    size_t row_count;
    bool is_cut;
} Story;

static bool is_hosts(const LineageNode *node) {
    return node->kind == NODE_UPLOAD || node->kind == NODE_COPY || node->kind == NODE_FILL;
}

// Of what only chose an element, the arrays that were read are enough.
static bool is_worth_telling(const LineageNode *node) {
    if (node->kind == NODE_ROOT || node->kind == NODE_MOVE ||
        (node->part.array && node->part.array->is_parameter))
        return false;
    return node->is_data || node->kind == NODE_UPLOAD ||
           (node->kind == NODE_LOAD && node->part.array && !node->part.array->is_shared);
}

static Row *find_row(Story *story, const LineageNode *node) {
    const Telling *telling = story->telling;
    size_t launches;
    const char *kernel =
        is_hosts(node) ? NULL : record_launches(telling->record, &launches)[node->by.launch].kernel;
    SourcePlace place = node->place ? *node->place : (SourcePlace){0};
    if (is_hosts(node))
        place = session_place(telling->session, node->site);
    for (Row *row = story->rows; row < story->rows + story->row_count; row++)
        if (row->kernel == kernel && row->place.line == place.line &&
            (row->place.file == place.file || equal(row->place.file, place.file)))
            return row;
    if ((story->is_cut |= story->row_count == MOST_ROWS))
        return NULL;
    story->rows[story->row_count] = (Row){.kernel = kernel, .place = place, .first = node->by};
    return &story->rows[story->row_count++];
}

static bool are_alike(const char *a, const char *b) {
    return a == b || (a && b && equal(a, b));
}

static void add_deed(const Telling *telling, Row *row, const LineageNode *node) {
    Deed new = {.kind = node->kind,
                .is_choice = !node->is_data && node->kind == NODE_LOAD,
                .is_unwritten = lineage_reads_unwritten(telling->lineage, node),
                .array = node->part.array ? name_array(node->part.array) : NULL,
                .last = node};
    CallersPart sent = {0};
    if (node->kind == NODE_UPLOAD && telling->name_upload)
        telling->name_upload(telling->context, node, &sent);
    new.origin = sent.name;
    new.columns = sent.columns;
    Deed *deed = row->deeds;
    while (deed < row->deeds + row->deed_count &&
           !(deed->kind == new.kind && deed->is_choice == new.is_choice &&
             deed->is_unwritten == new.is_unwritten &&are_alike(deed->array, new.array) &&
             are_alike(deed->origin, new.origin)))
        deed++;
    if (deed == row->deeds + MOST_DEEDS)
        return;
    if (deed == row->deeds + row->deed_count)
        row->deeds[row->deed_count++] = new;
    deed->count++;
    for (size_t i = 0; i < sent.count; i++)
        LIST_PUSH(&deed->indices, sent.first + i);
    if (!sent.name && node->part.array)
        indices_add_part(&deed->indices, node->part);
}

static void add_node(Story *story, const LineageNode *node) {
    Row *row = find_row(story, node);
    if (!row)
        return;
    add_deed(story->telling, row, node);
    *map_slot(&row->launches, node->by.launch) = 1;
    *map_slot(&row->blocks, node->by.block) = 1;
    *map_slot(&row->threads, node->by.block << 10 | node->by.thread) = 1;
}

// ---- Words ----

static void append_value(Text *out, const Telling *telling, const char *before,
                         const LineageNode *node) {
    TypedValue number =
        number_read(type_of_value(telling->lineage, node), node->has_value, node->value);
    if (!number.is_known)
        return;
    text_append(out, before);
    number_append(out, number);
}

static void append_work(Text *out, const Telling *telling, const Deed *deed) {
    if (deed->kind == NODE_SHUFFLE)
        text_printf(out, "passed it on in %zu shuffle%s", deed->count, deed->count > 1 ? "s" : "");
    else if (deed->kind == NODE_MIXTURE)
        text_append(out, "combined values with other threads");
    else if (deed->count == 1)
        text_append(out, "did 1 operation");
    else
        text_printf(out, "did %zu operations", deed->count);
    if (deed->kind == NODE_ARITHMETIC)
        append_value(out, telling, deed->count > 1 ? ", the last giving " : ", giving ",
                     deed->last);
}

static void append_deed(Text *out, const Telling *telling, Deed *deed) {
    static const char *const verbs[] = {[NODE_LOAD] = "read ",
                                        [NODE_STORE] = "stored ",
                                        [NODE_ATOMIC] = "updated ",
                                        [NODE_UPLOAD] = "sent ",
                                        [NODE_COPY] = "copied on the GPU to ",
                                        [NODE_FILL] = "filled "};
    if (!deed->array) {
        append_work(out, telling, deed);
        return;
    }
    indices_tidy(&deed->indices);
    text_append(out, verbs[deed->kind]);
    ArrayPart part = deed->last->part;
    if (deed->count == 1 && part.bytes < part.array->element_bytes)
        text_printf(out, "%u of the %u bytes of ", part.bytes, part.array->element_bytes);
    name_elements(out, deed->origin ? deed->origin : deed->array, deed->columns, &deed->indices);
    if (deed->count == 1 && deed->indices.count == 1 && deed->kind != NODE_ATOMIC &&
        deed->kind != NODE_COPY && !deed->is_choice)
        append_value(out, telling, " = ", deed->last);
    if (deed->origin && !equal(deed->origin, deed->array))
        text_printf(out, " to %s", deed->array);
    if (deed->kind == NODE_ATOMIC)
        text_printf(out, " with %zu atomic%s", deed->count, deed->count > 1 ? "s" : "");
    text_append(out, deed->is_choice ? " for an index or a choice" : "");
    text_append(out, deed->is_unwritten ? " (nothing had written there)" : "");
}

static void append_actors(Text *out, const Telling *telling, const Row *row) {
    if (row->threads.count == 1) {
        name_thread(out, telling->record, row->first);
    } else if (row->blocks.count == 1) {
        text_printf(out, "%zu threads of ", row->threads.count);
        name_block(out, telling->record, row->first);
    } else {
        text_printf(out, "%zu threads of %zu blocks", row->threads.count, row->blocks.count);
    }
    if (row->launches.count > 1)
        text_printf(out, ", in %zu launches,", row->launches.count);
    text_append(out, " ");
}

static void finish_row(Explanation *explanation, const Telling *telling, Row *row) {
    Text text = {0};
    if (row->kernel)
        append_actors(&text, telling, row);
    for (size_t i = row->deed_count; i-- > 0;) {
        append_deed(&text, telling, &row->deeds[i]);
        text_append(&text, i ? "; " : "");
        LIST_FREE(&row->deeds[i].indices);
    }
    const char *heading =
        row->kernel ? explanation_say(explanation, "In %s", row->kernel) : "From the host";
    LIST_PUSH(&explanation->story,
              (StoryRow){heading, explanation_keep_place(explanation, &row->place),
                         explanation_take(explanation, &text)});
    map_free(&row->threads), map_free(&row->blocks), map_free(&row->launches);
}

void story_tell(Explanation *explanation, const Telling *telling) {
    Story *story = xcalloc(1, sizeof *story);
    story->telling = telling;
    LIST_FOR_EACH (node, &telling->lineage->nodes)
        if (is_worth_telling(node))
            add_node(story, node);
    for (size_t i = 0; i < story->row_count; i++)
        finish_row(explanation, telling, &story->rows[i]);
    if (story->is_cut)
        explanation->limit = explanation_say(
            explanation, "More lines went into it than the last %d, which are shown.", MOST_ROWS);
    free(story);
}
