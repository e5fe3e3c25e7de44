// How far an input got, where nothing shows what kept it from the element.
#include "judge/why/fate.h"

#include <string.h>

// The last step at which the element got something from another thread.
static const LineageNode *find_handover(const Lineage *lineage) {
    LIST_FOR_EACH (node, &lineage->nodes) {
        const LineageSource *source = lineage_only_source(lineage, node);
        const LineageNode *from = source ? &lineage->nodes.items[source->node] : NULL;
        if (node->is_data && from &&
            (node->kind == NODE_SHUFFLE || (node->kind == NODE_LOAD && from->kind == NODE_STORE &&
                                            !threads_are_one(from->by, node->by))))
            return node;
    }
    return NULL;
}

// Those on its line by which the thread itself got something, in their order.
static void append_distances(Text *out, const Lineage *lineage, const LineageNode *shuffle) {
    enum { WARP = 32 };
    uint32_t seen = 0;
    for (const LineageNode *node = LIST_LAST(&lineage->nodes); node >= shuffle; node--) {
        const LineageSource *source = node->kind == NODE_SHUFFLE && node->place == shuffle->place &&
                                              threads_are_one(node->by, shuffle->by)
                                          ? lineage_only_source(lineage, node)
                                          : NULL;
        int own = (int)(node->by.thread % WARP),
            other = source && source->node
                        ? (int)(lineage->nodes.items[source->node].by.thread % WARP)
                        : own;
        int distance = strstr(shuffle->opcode ?: "", ".bfly") ? own ^ other : abs(own - other);
        if (distance && !(seen >> distance & 1))
            text_printf(out, seen ? ", %d" : ", by shuffles at a distance of %d", distance);
        seen |= (uint32_t)(distance > 0) << distance;
    }
}

static void append_handover(Account *account, const LineageNode *handover) {
    const LineageNode *store =
        &account->lineage->nodes.items[lineage_only_source(account->lineage, handover)->node];
    text_printf(account->text, " This one last gets something from another thread on line %d",
                handover->place->line);
    if (handover->kind == NODE_SHUFFLE) {
        append_distances(account->text, account->lineage, handover);
    } else if (store->place && !handover->part.array->is_shared) {
        text_append(account->text, ": ");
        name_part(account->text, handover->part);
        text_append(account->text, ", which ");
        name_thread(account->text, account->record, store->by);
        text_printf(account->text, " stored on line %d", store->place->line);
    }
    text_append(account->text, ".");
}

// What another block has can come only by way of global memory.
static bool tell_left_for_nobody(Account *account, const Fate *fate) {
    text_append(account->text, " This one gets nothing from that block.");
    LIST_FOR_EACH (stay, &fate->stays) {
        if (stay->is_read || !stay->place || stay->part.array->is_shared || stay->ended)
            continue;
        text_printf(account->text, " Line %d stores it in ", stay->place->line);
        name_part(account->text, stay->part);
        text_append(account->text, " too, but nothing reads that.");
        return account_blame(account, stay->place);
    }
    return false;
}

bool tell_elsewhere(Account *account, const Missing *missing) {
    const Fate *fate = &missing->fate;
    const LineageNode *author = lineage_author(account->lineage);
    const LineageNode *handover = find_handover(account->lineage);
    Text *out = account->text;
    if (!fate->read_at || !fate->returned.count)
        return false;
    account_name_input(account, " ", missing);
    text_printf(out, " was read on line %d by ", fate->read_at->line);
    name_thread(out, account->record, fate->reader);
    Indices others = {0};
    // Two halves in one register cannot be told apart.
    int argument = argument_element_bytes(account->inquest->answer->array) < sizeof(uint32_t)
                       ? -1
                       : inquest_results_of(account->inquest, fate, &others);
    text_append(out,
                argument < 0 ? ", but goes only into other elements" : ", but goes only into ");
    if (argument >= 0)
        inquest_name_all(out, account->inquest, argument, &others);
    text_append(out, ".");
    LIST_FREE(&others);
    if (!(author && threads_are_one(fate->reader, author->by)) && handover && handover->place &&
        (lineage_has_block(account->lineage, fate->reader) ||
         (handover->kind == NODE_LOAD && !handover->part.array->is_shared))) {
        append_handover(account, handover);
        return account_blame(account, handover->place);
    }
    if (missing->neighbour && !lineage_has_block(account->lineage, fate->reader) &&
        tell_left_for_nobody(account, fate))
        return true;
    if (missing->neighbour && !lineage_has_block(account->lineage, fate->reader))
        return account_blame(account, missing->neighbour->place);
    const LineageNode *origin = lineage_last_step(account->lineage);
    return account_blame(account, origin ? origin->place : NULL);
}

static bool reads_an_array(const Lineage *lineage) {
    LIST_FOR_EACH (node, &lineage->nodes)
        if (node->is_data && (node->kind == NODE_LOAD || node->kind == NODE_ATOMIC) &&
            !(node->part.array && node->part.array->is_parameter))
            return true;
    return false;
}

bool tell_dead_end(Account *account, const Missing *missing) {
    const Fate *fate = &missing->fate;
    const LineageNode *author = lineage_author(account->lineage);
    Text *out = account->text;
    if (!fate->read_at || !fate->last_at || fate->returned.count)
        return false;
    if (fate->ends_in_store) {
        account_name_stay(account, missing, LIST_LAST(&fate->stays));
        text_append(out, " Nothing read it from there.");
    } else {
        account_name_input(account, " ", missing);
        text_printf(out, " was read on line %d, and got no further", fate->read_at->line);
        if (fate->last_at->line != fate->read_at->line)
            text_printf(out, " than line %d", fate->last_at->line);
        text_append(out, fate->is_replaced ? ": that line's next round replaced it." : ".");
    }
    const LineageNode *handover = find_handover(account->lineage);
    if (handover && handover->kind == NODE_SHUFFLE && handover->place == fate->last_at)
        append_handover(account, handover);
    if (!author || !author->place || reads_an_array(account->lineage))
        return account_blame(account, fate->last_at);
    text_printf(out, " What line %d stores here comes from no array.", author->place->line);
    return account_blame(account, author->place);
}
