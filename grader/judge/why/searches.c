// An element that a search never got to. The program sets a start value, and the lab's data decides
// who stores where, so no thread's index is to blame. What shows is where the search left off: an
// element that it found, but whose own part of the inputs it never read.
#include "judge/why/numbers.h"
#include "judge/why/refusals.h"

bool inquest_may_be_sought(const Inquest *inquest) {
    return inquest->problem->call.help && !experiment_random_inputs(inquest->problem) &&
           !inquest_is_unset(inquest);
}

// An element that was found, and what was then not read for it.
typedef struct {
    const RecordedAccess *store;
    InputElement unread;
} LooseEnd;

// Which of an input's elements threads have read.
typedef struct {

    Map is_read;
    bool is_known;
} InputReads;

static InputReads find_reads(const Inquest *inquest, int argument) {
    Fate first = inquest_fate(inquest, (InputElement){argument, 0}, FOLLOW_COPIES, 0);
    InputReads found = {0};
    ArrayPart part = first.stays.count ? first.stays.items->part : (ArrayPart){0};
    fate_free(&first);
    RecordedAccesses reads = part.array
                                 ? record_reads_of(inquest->recorded.attempt.record, part.array)
                                 : (RecordedAccesses){0};
    LIST_FOR_EACH (read, &reads)
        for (uint64_t at = 0; at < read->bytes; at += part.bytes)
            map_slot(&found.is_read, (read->offset + at - part.offset) / part.bytes);
    found.is_known = reads.count && reads.count < RECORD_MOST_LISTED;
    LIST_FREE(&reads);
    return found;
}

// In an input with an element for each of the result's, or with one more, as for the ends of lists.
static LooseEnd find_loose_end(const Inquest *inquest, const RecordedAccesses *stores,
                               int argument) {
    const Argument *input = inquest_argument(inquest, argument);
    size_t elements = argument_elements(inquest->answer->array);
    size_t spare = argument_elements(input) - elements;
    if (!argument_is_input(input) || spare > 1)
        return (LooseEnd){0};
    InputReads reads = find_reads(inquest, argument);
    LooseEnd end = {0};
    LIST_FOR_EACH (store, stores) {
        size_t index = store->offset / inquest->lineage.nodes.items->part.bytes;
        size_t unread = map_find(&reads.is_read, index) ? index + spare : index;
        if (!end.store && index < elements && !map_find(&reads.is_read, unread) &&
            answer_value(inquest->answer, index, inquest->scalar) != inquest->given)
            end = (LooseEnd){store, {argument, unread}};
    }
    map_free(&reads.is_read);
    return reads.is_known ? end : (LooseEnd){0};
}

// The input that a stored element's index was read from, or -1.
static int find_input_of_indices(const Inquest *inquest, const RecordedAccess *store) {
    size_t index = store->offset / inquest->lineage.nodes.items->part.bytes;
    Lineage lineage = inquest_follow_other(inquest, index);
    const LineageNode *author = lineage_author(&lineage), *load = NULL;
    LIST_FOR_EACH (node, &lineage.nodes)
        if (!load && author && node > author && !node->is_data && node->kind == NODE_LOAD &&
            !node->part.array->is_parameter)
            load = node;
    const LineageNode *upload = load ? lineage_origin(&lineage, load) : NULL;
    int argument =
        upload && upload->value == index ? inquest_input_of(inquest, upload).argument : -1;
    lineage_free(&lineage);
    return argument;
}

// The host decides by such a number whether to launch again.
static bool append_last_fetch(Text *out, const Inquest *inquest, SourcePlace *place) {
    const Record *record = inquest->recorded.attempt.record;
    const Crossing *fetch = NULL;
    LIST_FOR_EACH (crossing, &record_crossings(record)->list)
        if (crossing->kind == CROSSING_PARAMETERS)
            fetch = NULL;
        else if (!fetch && crossing->kind == CROSSING_RETURN && crossing->host.argument < 0 &&
                 crossing->host.is_copy && crossing->size <= sizeof(uint64_t))
            fetch = crossing;
    if (!fetch)
        return false;
    Lineage lineage = lineage_of_returned(record, fetch->position, (uint32_t)fetch->size, 1);
    const LineageNode *root = lineage.nodes.items, *author = lineage_author(&lineage);
    *place = inquest_host_place(inquest, fetch->host.site);
    text_printf(out, " After it, line %d fetched ", place->line);
    name_part(out, root->part);
    text_append(out, " = ");
    number_append(out, number_read((NumberType){'s', 8 * (int)fetch->size, false}, root->has_value,
                                   root->value));
    if (author && author->place)
        text_printf(out, ", from line %d.", author->place->line);
    else
        text_append(out, ", which no thread had written.");
    lineage_free(&lineage);
    return true;
}

static bool append_refusal(Text *out, Inquest *inquest, Stay stay, SourcePlace *place) {
    Refusal refusal = refusal_of_read(inquest, &(WantedRead){.stay = stay, .is_lone = true}, 1);
    if (!refusal.place.line || refusal.is_astray)
        return false;
    refusal_append(out, inquest, &refusal, "reading it");
    *place = refusal.place;
    return true;
}

// What the next launch to read from that array took in its place.
static void append_next_reads(Text *out, const Inquest *inquest, Stay stay, SourcePlace *place) {
    RecordedAccesses reads = record_reads_of(inquest->recorded.attempt.record, stay.part.array);
    const RecordedAccess *first = NULL;
    Indices indices = {0};
    LIST_FOR_EACH (read, &reads) {
        first = !first && read->by.launch > stay.by.launch && read->place ? read : first;
        if (first && read->by.launch == first->by.launch)
            indices_add_part(&indices, (ArrayPart){stay.part.array, read->offset, read->bytes});
    }
    indices_tidy(&indices);
    if (first && (!stay.ended || (stay.ended_at && first->by.launch <= stay.ended_by.launch))) {
        text_printf(out, " Launch %zu read only ", first->by.launch + 1);
        name_elements(out, name_array(stay.part.array), 0, &indices);
        text_append(out, ".");
        *place = *first->place;
    } else if (stay.ended_at) {
        text_printf(out, " Line %d overwrote it in launch %zu.", stay.ended_at->line,
                    stay.ended_by.launch + 1);
    } else if (!first) {
        text_printf(out, " No later launch read from %s.", name_array(stay.part.array));
    }
    LIST_FREE(&indices);
    LIST_FREE(&reads);
}

// Whether a kernel noted the element's index for later, and why nobody took that up.
static void append_note(Text *out, Inquest *inquest, const RecordedAccesses *stores, size_t index,
                        SourcePlace *place) {
    const Record *record = inquest->recorded.attempt.record;
    ArrayPart part = inquest->lineage.nodes.items->part;
    Stay note = record_find_value(record, part.array, index);
    if (!note.place) {
        Stay other = record_find_value(record, part.array, stores->items->offset / part.bytes);
        if (other.place)
            text_printf(out, " Line %d puts others in %s, but not %zu.", other.place->line,
                        name_array(other.part.array), index);
    }
    if (!note.place || note.is_read)
        return;
    text_printf(out, " Line %d put %zu in ", note.place->line, index);
    name_part(out, note.part);
    text_append(out, ", and nothing read that.");
    *place = *note.place;
    if (!append_refusal(out, inquest, note, place))
        append_next_reads(out, inquest, note, place);
}

static bool is_kernels_last_launch(const Record *record, size_t launch) {
    size_t count;
    const RecordedLaunch *launches = record_launches(record, &count);
    for (size_t i = launch + 1; i < count; i++)
        if (launches[i].kernel == launches[launch].kernel)
            return false;
    return true;
}

static void append_loose_end(Text *out, Inquest *inquest, const RecordedAccesses *stores,
                             LooseEnd end, SourcePlace *place) {
    size_t index = end.store->offset / inquest->lineage.nodes.items->part.bytes;
    text_printf(out, " Launch %zu got to ", end.store->by.launch + 1);
    inquest_name(out, inquest, (InputElement){inquest->answer->argument, index});
    text_append(out, ", but no thread went on to read ");
    inquest_name(out, inquest, end.unread);
    text_append(out, ".");
    if (is_kernels_last_launch(inquest->recorded.attempt.record, end.store->by.launch)) {
        text_append(out, " That launch was its kernel's last.");
        append_last_fetch(out, inquest, place);
    } else {
        append_note(out, inquest, stores, index, place);
    }
}

static SourcePlace find_start_place(const Inquest *inquest) {
    const LineageNode *author = lineage_author(&inquest->lineage);
    const LineageNode *start = lineage_origin(&inquest->lineage, inquest->lineage.nodes.items);
    if (author)
        return author->place ? *author->place : (SourcePlace){0};
    return start && start->site ? inquest_host_place(inquest, start->site) : (SourcePlace){0};
}

// Where all that was found was followed up: the inputs that lead to the element. Returns false if
// there is one, and threads have read each.
static bool append_leads(Text *out, Inquest *inquest, int argument, SourcePlace *place) {
    const Argument *input = inquest_argument(inquest, argument);
    InputReads reads = find_reads(inquest, argument);
    size_t leads = 0, unread = SIZE_MAX;
    for (size_t i = argument_elements(input); i-- > 0;) {
        bool is_lead = argument_value(input, input->values, i) == inquest->index;
        leads += is_lead;
        unread = is_lead && reads.is_known && !map_find(&reads.is_read, i) ? i : unread;
    }
    map_free(&reads.is_read);
    if (!leads) {
        text_printf(out, " The other stores take their index from %s, where %zu does not occur.",
                    input->name, inquest->index);
        *place = find_start_place(inquest);
    } else if (unread != SIZE_MAX) {
        text_append(out, " ");
        inquest_name(out, inquest, (InputElement){argument, unread});
        text_printf(out, " is %zu, and no thread read that.", inquest->index);
    }
    return !leads || unread != SIZE_MAX;
}

bool conclude_search(Inquest *inquest, const RecordedAccesses *stores, const SourcePlace *storing,
                     Text *text) {
    LooseEnd end = {0};
    for (int i = 0; !end.store && i < (int)inquest->problem->argument_count; i++)
        end = find_loose_end(inquest, stores, i);
    SourcePlace place = storing ? *storing : (SourcePlace){0};
    if (end.store) {
        append_loose_end(text, inquest, stores, end, &place);
    } else {
        int argument = find_input_of_indices(inquest, stores->items);
        if (find_start_place(inquest).line)
            text_printf(text, " It still holds what line %d put there.",
                        find_start_place(inquest).line);
        if (argument < 0 || !append_leads(text, inquest, argument, &place))
            text_printf(text, " Line %d stores others, but never gets to this one.", place.line);
    }
    inquest_conclude(inquest, CAUSE_OTHER, &place, text);
    inquest->explanation->finding.help = inquest->problem->call.help;
    return true;
}

// A kernel set the start value. That is not to blame if other lines store there in later launches.
bool conclude_passed_over(Inquest *inquest) {
    const LineageNode *author = lineage_author(&inquest->lineage);
    ArrayPart part = inquest->lineage.nodes.items->part;
    if (!inquest_may_be_sought(inquest) || inquest->problem->call.is_summary ||
        inquest->answer->array->judge || !part.array ||
        part.offset != inquest->index * part.bytes || lineage_has_input(&inquest->lineage, author))
        return false;
    RecordedAccesses stores = record_stores_to(inquest->recorded.attempt.record, part.array);
    size_t later = 0, alike = 0;
    LIST_FOR_EACH (store, &stores) {
        if (store->by.launch > author->by.launch && store->place != author->place)
            stores.items[later++] = *store;
        else
            alike += store->by.launch == author->by.launch;
    }
    stores.count = later;
    Text text = {0};
    bool is_start = later && alike >= argument_elements(inquest->answer->array);
    if (is_start) {
        text_printf(&text, "That was in launch %zu.", author->by.launch + 1);
        conclude_search(inquest, &stores, LIST_LAST(&stores)->place, &text);
    }
    LIST_FREE(&stores);
    return is_start;
}
