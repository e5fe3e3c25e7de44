// An input that lies somewhere, and that no thread picks up for the element.
#include "judge/why/fate.h"
#include "judge/why/refusals.h"

// The host may have sent it in another form, but then a buffer is there for it.
bool tell_unsent(Account *account, const Missing *missing) {
    const Inquest *inquest = account->inquest;
    const LineageNode *unset = NULL;
    if (inquest->links[missing->input.argument].count)
        return false;
    LIST_FOR_EACH (node, &account->lineage->nodes)
        if (node->is_data && node->place && lineage_reads_unwritten(account->lineage, node) &&
            !node->part.array->is_shared)
            unset = node;
    if (!unset)
        return false;
    text_printf(account->text, " No copy takes %s to the GPU as it is, and line %d reads ",
                inquest_argument(inquest, missing->input.argument)->name, unset->place->line);
    name_part(account->text, unset->part);
    text_append(account->text, ", which nothing in this call has written.");
    account->cause = CAUSE_HOST;
    return account_blame(account, unset->place);
}

// Where the element reads its neighbours on one line, a read on another is for another purpose.
static bool is_unread(const Missing *missing) {
    const Fate *fate = &missing->fate;
    return fate->stays.count && (!fate->read_at || (missing->line && missing->is_in_others &&
                                                    fate->read_at->line != missing->line));
}

static void append_unread(Account *account, const Missing *missing) {
    account_name_input(account, " No thread read ", missing);
    if (missing->fate.read_at)
        text_printf(account->text, " on line %d", missing->line);
    else if (missing->fate.is_read_later)
        text_append(account->text, " until a later launch");
    text_append(account->text, ".");
}

// In time for the element, and for shared memory in its own block or else to no purpose.
static bool is_on_the_way(const Account *account, const Stay *stay) {
    const LineageNode *root = account->lineage->nodes.items,
                      *author = lineage_author(account->lineage);
    return stay->place && stay->part.array != root->part.array &&
           (!author || stay->step < root[1].step) &&
           (!stay->part.array->is_shared || !stay->is_read ||
            (author && threads_share_block(stay->by, author->by)));
}

// Where it lay last, for all the time that it lay there.
static WantedRead find_wanted_read(const Account *account, const Missing *missing) {
    const Stay *sent = missing->fate.stays.items, *last = NULL;
    const Argument *input = inquest_argument(account->inquest, missing->input.argument);
    LIST_FOR_EACH (stay, &missing->fate.stays)
        last = is_on_the_way(account, stay) ? stay : last;
    if (!last || is_unread(missing))
        return (WantedRead){.stay = *sent,
                            .index = missing->input.index,
                            .columns = input->is_matrix ? input->columns : 0,
                            .line = missing->fate.read_at ? missing->line : 0,
                            .is_lone = !sent->is_read && !input->is_matrix &&
                                       !missing->fate.is_read_later};
    WantedRead wanted = {.stay = *last,
                         .is_lone = !last->is_read && last->part.array->is_shared &&
                                    !lineage_has_block(account->lineage, last->by)};
    for (const Stay *stay = last; --stay > sent;)
        if (stay->ended == wanted.stay.step && parts_overlap(stay->part, last->part) &&
            threads_share_block(stay->by, last->by)) {
            wanted.stay.step = stay->step;
            wanted.stay.place = stay->place;
        }
    return wanted;
}

bool tell_refusal(Account *account) {
    WantedRead wanted[CHECK_MAX_ARGUMENTS];
    const Missing *owners[CHECK_MAX_ARGUMENTS];
    size_t count = 0;
    // Then the term is there, with a 0 from a tile: no loop over that tile has left it out.
    bool has_term = false;
    for (size_t i = 0; i < account->count; i++)
        has_term |= account->missing[i].drop != NULL;
    for (size_t i = 0; i < account->count; i++) {
        if (account->missing[i].drop || !account->missing[i].fate.stays.count)
            continue;
        owners[count] = &account->missing[i];
        wanted[count] = find_wanted_read(account, &account->missing[i]);
        count += !(has_term && wanted[count].stay.place);
    }
    Refusal refusal = count ? refusal_of_read(account->inquest, wanted, count) : (Refusal){0};
    if (!refusal.place.line)
        return false;
    const Missing *missing = owners[refusal.wanted];
    const Stay *stay = &wanted[refusal.wanted].stay;
    Text deed = {0};
    text_append(&deed, "reading ");
    if (stay->place) {
        account_name_stay(account, missing, stay);
        text_append(&deed, "that");
    } else if (is_unread(missing)) {
        append_unread(account, missing);
        text_append(&deed, refusal.is_astray ? name_array(stay->part.array) : "it");
    } else {
        inquest_name(&deed, account->inquest, missing->input);
    }
    refusal_append(account->text, account->inquest, &refusal, text_string(&deed));
    text_free(&deed);
    if (missing->neighbour && !stay->place)
        inquest_note(account->inquest, missing->neighbour->place, "its neighbours are read here");
    account->inquest->explanation->is_turned_away = true;
    return account_blame(account, &refusal.place);
}

// It ends in a block that gives the element nothing at all.
bool tell_kept_back(Account *account, const Missing *missing) {
    const Fate *fate = &missing->fate;
    const LineageNode *author = lineage_author(account->lineage);
    if (!author || !fate->last_at || fate->returned.count ||
        lineage_has_block(account->lineage, fate->last_by))
        return false;
    LIST_FOR_EACH (stay, &fate->stays)
        if (stay->place && lineage_has_block(account->lineage, stay->by))
            return false;
    Refusal refusal = refusal_of_handing_on(account->inquest, author->part, fate->last_by);
    if (!refusal.place.line)
        return false;
    account_name_input(account, " ", missing);
    text_printf(account->text, " got as far as line %d.", fate->last_at->line);
    refusal_append(account->text, account->inquest, &refusal, "its store");
    return account_blame(account, &refusal.place);
}

static SourcePlace place_of(const Account *account, const LineageNode *node) {
    return node->kind == NODE_COPY ? inquest_host_place(account->inquest, node->site)
           : node->place           ? *node->place
                                   : (SourcePlace){0};
}

// What the node reads: for a copy, that is what its source wrote.
static ArrayPart part_read_by(const Lineage *lineage, const LineageNode *node) {
    const LineageSource *source =
        node->kind == NODE_COPY ? lineage_only_source(lineage, node) : NULL;
    return source && source->node    ? lineage->nodes.items[source->node].part
           : node->kind == NODE_LOAD ? node->part
                                     : (ArrayPart){0};
}

// If one line reads from the stay's array for the element, but only from other places.
static bool tell_other_reads(Account *account, const Missing *missing, const Stay *stay) {
    SourcePlace place = {0};
    Indices read = {0};
    bool are_others = !account->lineage->is_truncated;
    LIST_FOR_EACH (node, &account->lineage->nodes) {
        ArrayPart part = part_read_by(account->lineage, node);
        if (!node->is_data || !part.array || part.array != stay->part.array ||
            node->step < stay->step ||
            (part.array->is_shared && !threads_share_block(node->by, stay->by)))
            continue;
        are_others &= !parts_overlap(part, stay->part) &&
                      (!place.line || place.line == place_of(account, node).line);
        place = place_of(account, node);
        indices_add_part(&read, part);
    }
    indices_tidy(&read);
    if (are_others && place.line) {
        account_name_stay(account, missing, stay);
        text_printf(account->text, " But what line %d reads for this element is ", place.line);
        name_elements(account->text, name_array(stay->part.array), 0, &read);
        text_append(account->text, ".");
        account_blame(account, &place);
    }
    LIST_FREE(&read);
    return are_others && place.line;
}

static const SourcePlace *find_first_step(const Lineage *lineage) {
    const SourcePlace *first = NULL;
    LIST_FOR_EACH (node, &lineage->nodes)
        if (node->is_data && node->place && node->place->line &&
            (node->kind == NODE_MIXTURE || node->kind == NODE_STORE || node->kind == NODE_ATOMIC))
            first = node->place;
    return first;
}

bool tell_unread(Account *account, const Missing *missing) {
    if (!is_unread(missing))
        return false;
    const Stay *sent = missing->fate.stays.items;
    append_unread(account, missing);
    if (!record_may_read(account->record, sent->part.array))
        text_printf(account->text,
                    " As compiled, no kernel that ran reads %s. The compiler drops a read whose "
                    "value is never used.",
                    name_array(sent->part.array));
    if (missing->neighbour)
        return account_blame(account, missing->neighbour->place);
    if (missing->fate.is_read_later)
        return account_blame(account, find_first_step(account->lineage));
    tell_other_reads(account, missing, sent);
    return true;
}

static const LineageNode *find_last_shuffle(const Lineage *lineage, size_t after) {
    LIST_FOR_EACH (node, &lineage->nodes)
        if (node->is_data && node->kind == NODE_SHUFFLE && node->place && node->step > after)
            return node;
    return NULL;
}

// Where it lay last, or else where nothing picked it up.
bool tell_left_lying(Account *account, const Missing *missing) {
    Map tried = {0};
    const Stay *found = NULL;
    for (size_t i = missing->fate.stays.count; i-- > 0 && !missing->drop && !found;) {
        const Stay *stay = &missing->fate.stays.items[i];
        if (!is_on_the_way(account, stay) ||
            (stay->is_read && (tried.count || missing->is_in_others ||
                               find_last_shuffle(account->lineage, stay->step))) ||
            (*map_slot(&tried, stay->part.array->first_place))++)
            continue;
        found = tell_other_reads(account, missing, stay) ? stay : NULL;
    }
    map_free(&tried);
    if (found)
        inquest_note(account->inquest, found->place, "the input is stored here");
    return found;
}
