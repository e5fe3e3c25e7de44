// An element that no kernel stored: what kept a thread from that, or where the stores went.
#include "base/numbers.h"
#include "judge/rules.h"
#include "judge/why/refusals.h"

static void append_stored(Text *out, const Inquest *inquest, const RecordedAccesses *stores,
                          ArrayPart part, bool is_laid_alike) {
    const Argument *result = inquest->answer->array;
    Indices indices = {0};
    LIST_FOR_EACH (store, stores)
        for (size_t i = store->offset / part.bytes; i * part.bytes < store->offset + store->bytes;
             i++)
            LIST_PUSH(&indices, i);
    indices_tidy(&indices);
    text_append(out, "No thread stored it, only ");
    name_elements(out, is_laid_alike ? result->name : name_array(part.array),
                  is_laid_alike && result->is_matrix ? result->columns : 0, &indices);
    text_append(out, ".");
    LIST_FREE(&indices);
}

static void append_nearest(Text *out, const Inquest *inquest, const RecordedAccess *near,
                           bool is_laid_alike) {
    const Record *record = inquest->recorded.attempt.record;
    size_t launch_count;
    const RecordedLaunch *launch = &record_launches(record, &launch_count)[near->by.launch];
    char *shape = rules_describe_shape(launch->grid, launch->block);
    if (launch_count > 1)
        text_printf(out, " Launch %zu of %zu has %s", near->by.launch + 1, launch_count, shape);
    else
        text_printf(out, " The launch has %s", shape);
    free(shape);
    size_t index = near->offset / inquest->lineage.nodes.items->part.bytes;
    if (is_laid_alike && index < argument_elements(inquest->answer->array)) {
        text_append(out, ", and ");
        name_thread(out, record, near->by);
        text_append(out, " stored ");
        inquest_name(out, inquest, (InputElement){inquest->answer->argument, index});
    }
    text_append(out, ".");
}

// Returns how many of the row's elements the thread stored, if nobody else stored one and they are
// an unbroken stretch beside the element. Else 0.
static size_t count_stretch(const RecordedAccesses *stores, RecordedThread thread, ArrayPart part,
                            uint64_t row_bytes) {
    uint64_t start = UINT64_MAX, end = 0, bytes = 0;
    LIST_FOR_EACH (store, stores) {
        if (store->offset / row_bytes != part.offset / row_bytes)
            continue;
        if (!threads_are_one(store->by, thread))
            return 0;
        start = smaller_of(start, store->offset);
        end = larger_of(end, store->offset + store->bytes);
        bytes += store->bytes;
    }
    bool is_beside = end == part.offset || start == part.offset + part.bytes;
    return is_beside && bytes == end - start ? bytes / part.bytes : 0;
}

// One thread does most of a row, but starts too late or stops too soon.
static bool conclude_short_stretch(Inquest *inquest, const RecordedAccesses *stores,
                                   const RecordedAccess *near, Text *text) {
    const Record *record = inquest->recorded.attempt.record;
    ArrayPart part = inquest->lineage.nodes.items->part;
    size_t columns = inquest->answer->array->columns;
    size_t count = inquest->answer->array->is_matrix
                       ? count_stretch(stores, near->by, part, columns * part.bytes)
                       : 0;
    if (count < 2 || 2 * count <= columns)
        return false;
    bool is_late = near->offset > part.offset;
    text_append(text, " This row is stored by ");
    name_thread(text, record, near->by);
    text_printf(text, " alone, which does %zu of its %zu elements and %s.", count, columns,
                is_late ? "starts just after this one" : "stops just before this one");
    name_blame_thread(inquest->explanation, record, near->by);
    inquest_conclude(inquest, CAUSE_NOT_STORED, near->place, text);
    inquest->explanation->finding.help =
        "Where do the loops over this row start and end? The compiler also drops the store of a "
        "value that was never set.";
    return true;
}

// An index that leaves out what tells two threads apart sends them to one element.
static void append_rival(Text *out, const Record *record, const RecordedAccesses *stores,
                         const RecordedAccess *near) {
    LIST_FOR_EACH (store, stores) {
        if (store->offset != near->offset || store->by.launch != near->by.launch ||
            store->place != near->place || threads_are_one(store->by, near->by))
            continue;
        text_append(out, " On the same line, ");
        name_thread(out, record, store->by);
        text_append(out, " stored that one too.");
        return;
    }
}

// The last store before the offset, or else the first after it.
static bool is_nearer(const RecordedAccess *store, const RecordedAccess *than, uint64_t offset) {
    if (!than || than->offset > offset)
        return !than || store->offset < than->offset;
    return store->offset <= offset && store->offset >= than->offset;
}

// The last of the host's fills and copies that the element's bytes come from, or NULL.
static const LineageNode *find_start_value(const Inquest *inquest, SourcePlace *place) {
    const LineageNode *last = inquest->lineage.nodes.items + 1;
    if (inquest->lineage.nodes.count < 2 || (last->kind != NODE_FILL && last->kind != NODE_UPLOAD))
        return NULL;
    *place = inquest_host_place(inquest, last->site);
    return place->line ? last : NULL;
}

// The host set a part of it, or it alone.
static bool conclude_set_by_host(Inquest *inquest) {
    SourcePlace place;
    const LineageNode *last = find_start_value(inquest, &place);
    uint32_t bytes = inquest->lineage.nodes.items->part.bytes;
    bool is_singled_out = last && last->is_whole_transfer && last->part.array->size > bytes;
    if (!last || (last->part.bytes >= bytes && !is_singled_out))
        return false;
    Text text = {0};
    text_printf(&text, "No thread stored it, and line %d sets ", place.line);
    if (last->part.bytes < bytes)
        text_printf(&text, "only %u of its %u bytes.", last->part.bytes, bytes);
    else
        text_append(&text, "this one element to that.");
    return inquest_conclude(inquest, CAUSE_HOST, &place, &text);
}

static bool conclude_no_store(Inquest *inquest, const RecordedArray *array,
                              const RecordedLaunch *last) {
    Text text = {0};
    text_printf(&text, "As compiled, no kernel that ran has a store to %s.", name_array(array));
    inquest_conclude(inquest, CAUSE_NOT_STORED, &last->place, &text);
    inquest->explanation->finding.help =
        "Where does the kernel write its result? The compiler drops a store that no thread can get "
        "to, and one of a value that was never set.";
    // Then the launch passes the right array.
    inquest->explanation->is_turned_away =
        array->parameter && equal(array->parameter, inquest->answer->array->name);
    return true;
}

static bool conclude_refusal(Inquest *inquest, const RecordedAccesses *stores,
                             const RecordedAccess *near, Text *text) {
    Refusal refusal = refusal_of_store(inquest, stores);
    if (!refusal.place.line)
        return false;
    // That says all, and what became of the inputs is beside the point.
    if (refusal.is_astray)
        inquest->explanation->finding.message = NULL;
    refusal_append(text, inquest, &refusal, "its store");
    inquest->explanation->is_turned_away = !refusal.is_astray;
    name_blame_thread(inquest->explanation, inquest->recorded.attempt.record, refusal.by);
    inquest_note(inquest, near ? near->place : NULL, "other elements are stored here");
    return inquest_conclude(inquest, CAUSE_NOT_STORED, &refusal.place, text);
}

static bool conclude_from_stores(Inquest *inquest, const RecordedAccesses *stores) {
    ArrayPart part = inquest->lineage.nodes.items->part;
    bool is_laid_alike = part.offset == inquest->index * part.bytes && !inquest->scalar.field,
         is_overwritten = false;
    const RecordedAccess *near = NULL;
    LIST_FOR_EACH (store, stores) {
        is_overwritten |= part.offset - store->offset < store->bytes;
        near = is_nearer(store, near, part.offset) ? store : near;
    }
    Text text = {0};
    if (is_overwritten) {
        text_append(&text, "A thread stored it, but that is not the value that was copied back.");
        return inquest_conclude(inquest, CAUSE_NOT_STORED, near->place, &text);
    }
    if (near)
        append_stored(&text, inquest, stores, part, is_laid_alike);
    else
        text_printf(&text, "No thread stored anything in %s.", name_array(part.array));
    if (near && is_laid_alike && inquest_may_be_sought(inquest))
        return conclude_search(inquest, stores, near->place, &text);
    if (conclude_refusal(inquest, stores, near, &text) ||
        (near && is_laid_alike && conclude_short_stretch(inquest, stores, near, &text)))
        return true;
    if (near)
        append_nearest(&text, inquest, near, is_laid_alike);
    if (near && is_laid_alike &&
        near->offset / part.bytes < argument_elements(inquest->answer->array))
        append_rival(&text, inquest->recorded.attempt.record, stores, near);
    return inquest_conclude(inquest, CAUSE_NOT_STORED, near ? near->place : NULL, &text);
}

bool conclude_unwritten(Inquest *inquest) {
    const Record *record = inquest->recorded.attempt.record;
    const Lineage *lineage = &inquest->lineage;
    size_t launch_count;
    const RecordedLaunch *launches = record_launches(record, &launch_count);
    if (!lineage->nodes.count || inquest->is_indirect || !launch_count)
        return false;
    if (lineage_author(lineage))
        return conclude_passed_over(inquest);
    if (conclude_set_by_host(inquest))
        return true;
    const RecordedArray *array = lineage->nodes.items->part.array;
    RecordedAccesses stores = record_stores_to(record, array);
    bool has_concluded = stores.count || record_may_store(record, array)
                             ? conclude_from_stores(inquest, &stores)
                             : conclude_no_store(inquest, array, &launches[launch_count - 1]);
    LIST_FREE(&stores);
    return has_concluded;
}
