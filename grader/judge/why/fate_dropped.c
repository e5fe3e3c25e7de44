// An input that came to the element's own steps, and that one of them did away with.
#include "judge/why/fate.h"

// ---- Overwritten ----

// The element comes by way of that place, and reads nothing beside it while the stay lasts, as it
// would from a tile that is rightly filled again.
static bool is_cut_off(const Lineage *lineage, const Stay *stay, int line) {
    bool is_passed = false;
    LIST_FOR_EACH (node, &lineage->nodes) {
        if (!node->is_data || node->part.array != stay->part.array ||
            (stay->part.array->is_shared && !threads_share_block(node->by, stay->by)))
            continue;
        if (node->kind == NODE_LOAD && node->step > stay->step && node->step < stay->ended &&
            node->place && node->place->line != line)
            return false;
        is_passed |= node->step >= stay->ended && parts_overlap(node->part, stay->part);
    }
    return is_passed;
}

// What has been read may be overwritten, unless a thread drops what it has stored itself.
static SourcePlace find_overwriter(const Account *account, const Stay *stay) {
    if (stay->is_read &&
        !(stay->place && stay->ended_at && !stay->is_read_back &&
          threads_are_one(stay->by, stay->ended_by) && stay->place->line != stay->ended_at->line))
        return (SourcePlace){0};
    return stay->ended_at     ? *stay->ended_at
           : stay->ended_site ? inquest_host_place(account->inquest, stay->ended_site)
                              : (SourcePlace){0};
}

bool tell_overwritten(Account *account, const Missing *missing) {
    enum { MOST_TRIED = 64 };
    int tried = 0;
    LIST_FOR_EACH (stay, &missing->fate.stays) {
        SourcePlace place = find_overwriter(account, stay);
        if (missing->drop || !place.line || tried++ > MOST_TRIED ||
            !is_cut_off(account->lineage, stay, place.line))
            continue;
        account_name_stay(account, missing, stay);
        text_printf(account->text, " Then line %d overwrote that", place.line);
        if (stay->ended_at) {
            text_append(account->text, ", in ");
            name_thread(account->text, account->record, stay->ended_by);
        }
        text_append(account->text, ".");
        account->cause = stay->ended_at ? account->cause : CAUSE_HOST;
        return account_blame(account, &place);
    }
    return false;
}

// ---- Multiplied by 0, or not chosen ----

// The read or the arithmetic that a product's 0 last comes from.
static const LineageNode *find_zero(const Lineage *lineage, const LineageNode *product) {
    const LineageSource *source = &lineage->sources.items[product->first_source];
    while (source && source->node && lineage->nodes.items[source->node].kind == NODE_MOVE)
        source = lineage_only_source(lineage, &lineage->nodes.items[source->node]);
    const LineageNode *node = source && source->node ? &lineage->nodes.items[source->node] : NULL;
    return node && node->place && node->place->line ? node : NULL;
}

static bool tell_zeroed(Account *account, const Missing *missing) {
    const LineageNode *product = missing->drop, *zero = find_zero(account->lineage, product);
    int line = product->place->line;
    text_printf(account->text, " Line %d multiplies ", line);
    account_name_input(account, missing->fate.read_at->line == line ? "" : "what it has of ",
                       missing);
    text_append(account->text, " by 0");
    if (zero && zero->kind == NODE_LOAD) {
        text_append(account->text, ", the value of ");
        name_part(account->text, zero->part);
    } else if (zero && zero->place->line != line) {
        text_printf(account->text, ", which comes from line %d", zero->place->line);
    }
    text_append(account->text, ".");
    return account_blame(account, (zero ? zero : product)->place);
}

// A 0 that was read is mostly a tile's padding, and then the question is why it was read.
bool tell_computed_zero(Account *account, const Missing *missing) {
    const LineageNode *zero = missing->drop && missing->drop->is_zeroed && missing->fate.read_at
                                  ? find_zero(account->lineage, missing->drop)
                                  : NULL;
    return zero && zero->kind == NODE_ARITHMETIC && tell_zeroed(account, missing);
}

bool tell_dropped(Account *account, const Missing *missing) {
    const LineageNode *node = missing->drop;
    if (!node || !missing->fate.read_at)
        return false;
    if (node->is_zeroed)
        return tell_zeroed(account, missing);
    if (missing->is_in_others) // it may have been left out as another element's
        return false;
    Condition condition = record_condition(account->record, node->step, node->by);
    const SourcePlace *place =
        condition.place && condition.place->line ? condition.place : node->place;
    text_printf(account->text, " The condition on line %d made ", place->line);
    account->inquest->explanation->condition_line = place->line;
    name_thread(account->text, account->record, node->by);
    account_name_input(account, " leave out what it had of ", missing);
    name_comparison(account->text, &condition);
    text_append(account->text, ".");
    return account_blame(account, place);
}
