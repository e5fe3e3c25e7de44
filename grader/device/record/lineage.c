// Walks the tape backwards. A node's sources wait in the cells and at the places that it reads,
// until the step that wrote there is reached.
#include "device/execute/lanes.h"
#include "device/memory/pages.h"
#include "device/record/tape.h"

enum { PAGE_SHIFT = 12 };

typedef struct {
    uint32_t source, next;
} Waiter;

typedef struct {
    const Record *record;
    Lineage lineage;
    LIST(Waiter) waiters;
    uint32_t *at_places, *in_cells; // the first waiter of each place, and each lane of each cell
    uint32_t *waiting_lanes;        // by cell
    bool *page_has_waiters;

    size_t step;
    const TapedWarp *warp; // of that step; NULL until it is looked up
    size_t first_cell;
} Walk;

static LineageNode *node_at(const Walk *walk, uint32_t node) {
    return &walk->lineage.nodes.items[node];
}

static uint32_t add_node(Walk *walk, LineageNode node) {
    node.step = (uint32_t)walk->step;
    LIST_PUSH(&walk->lineage.nodes, node);
    return (uint32_t)walk->lineage.nodes.count - 1;
}

static uint32_t add_thread_node(Walk *walk, NodeKind kind, uint32_t lane) {
    const Record *record = walk->record;
    const TapeStep *step = &record->steps.items[walk->step];
    return add_node(walk, (LineageNode){.kind = kind,
                                        .is_zeroed = step->is_zeroed,
                                        .opcode = record->details.steps.items[walk->step].opcode,
                                        .place = details_line(record, step),
                                        .by = taped_thread(walk->warp, lane)});
}

static uint32_t add_source(Walk *walk, LineageSource source) {
    uint32_t index = (uint32_t)walk->lineage.sources.count;
    LineageNode *user = node_at(walk, source.user);
    source.next = 0;
    LIST_PUSH(&walk->lineage.sources, source);
    *(user->last_source ? &walk->lineage.sources.items[user->last_source].next
                        : &user->first_source) = index;
    return user->last_source = index;
}

static void wait_in(Walk *walk, uint32_t *first, uint32_t source) {
    LIST_PUSH(&walk->waiters, (Waiter){source, *first});
    *first = (uint32_t)walk->waiters.count - 1;
}

static void want_cell(Walk *walk, LaneCell cell, uint32_t lane, LineageSource source) {
    if (!cell)
        return;
    uint32_t *lanes = &walk->waiting_lanes[walk->first_cell + cell];
    uint32_t *first = &walk->in_cells[(walk->first_cell + cell) * WARP_SIZE + lane];
    *first = *lanes >> lane & 1 ? *first : 0;
    *lanes |= 1u << lane;
    wait_in(walk, first, add_source(walk, source));
}

static void want_operand(Walk *walk, uint32_t user, LaneCell cell, size_t operand, uint32_t lane) {
    LineageSource source = {.user = user};
    source.has_value = details_operand(walk->record, walk->step, operand, lane, &source.value);
    want_cell(walk, cell, lane, source);
}

static void want_memory(Walk *walk, uint32_t user, Place place, uint32_t bytes) {
    uint32_t source =
        add_source(walk, (LineageSource){.user = user, .place = place, .bytes = bytes});
    for (Place at = place; at < place + bytes; at++) {
        walk->page_has_waiters[at >> PAGE_SHIFT] = true;
        wait_in(walk, &walk->at_places[at], source);
    }
}

static bool passes_on(NodeKind kind) {
    return kind != NODE_ARITHMETIC && kind != NODE_MIXTURE && kind != NODE_ATOMIC;
}

// Operands are kept as their users read them, so a node learns its value from those.
static void satisfy(Walk *walk, uint32_t source_index, uint32_t node) {
    Lineage *lineage = &walk->lineage;
    LineageSource source = lineage->sources.items[source_index];
    const LineageNode *user = node_at(walk, source.user);
    LineageNode *found = node_at(walk, node);
    if (source.bytes &&
        (source.node == node || lineage->sources.items[user->last_source].node == node))
        return; // another byte of the same
    if (source.node) {
        source.node = node;
        add_source(walk, source);
    } else {
        lineage->sources.items[source_index].node = node;
    }
    bool is_whole = !source.bytes || source.bytes == found->part.bytes;
    if (!found->has_value && source.has_value) {
        found->has_value = true;
        found->value = source.value;
    } else if (!found->has_value && is_whole && !source.is_choice && passes_on(user->kind)) {
        found->has_value = user->has_value;
        found->value = user->value;
    }
}

// ---- A warp's steps ----

static void want_address(Walk *walk, uint32_t user, const TapeStep *step, uint32_t lane) {
    want_cell(walk, step->access.address, lane, (LineageSource){.user = user, .is_choice = true});
}

// Blocks take turns in the same shared arrays, and none may rely on what another left.
static bool sees_store(const Walk *walk, const LineageNode *user) {
    return !user->part.array || !user->part.array->is_shared ||
           (user->by.launch == walk->warp->launch && user->by.block == walk->warp->block);
}

static bool is_vote(const Walk *walk) {
    const char *opcode = walk->record->details.steps.items[walk->step].opcode;
    return opcode && starts_with(opcode, "bar");
}

static void undo_store(Walk *walk, const TapeStep *step, uint32_t lane) {
    Place place = step_place(walk->record, step, lane);
    uint32_t node = 0;
    for (Place at = place; at < place + step->bytes; at++) {
        if (!walk->page_has_waiters[at >> PAGE_SHIFT] || !walk->at_places[at])
            continue;
        for (uint32_t i = walk->at_places[at]; i; i = walk->waiters.items[i].next) {
            uint32_t source = walk->waiters.items[i].source;
            if (!sees_store(walk, node_at(walk, walk->lineage.sources.items[source].user)))
                continue;
            if (!node) {
                bool is_atomic = step->adds && step->following == FOLLOW_DATA;
                node = add_thread_node(walk,
                                       is_vote(walk) ? NODE_MIXTURE
                                       : is_atomic   ? NODE_ATOMIC
                                                     : NODE_STORE,
                                       lane);
                if (!is_vote(walk))
                    node_at(walk, node)->part = details_part_at(walk->record, place, step->bytes);
            }
            satisfy(walk, source, node);
        }
        walk->at_places[at] = 0;
    }
    if (!node)
        return;
    want_operand(walk, node, step->to, 0, lane);
    if (node_at(walk, node)->kind != NODE_STORE)
        want_memory(walk, node, place, step->bytes);
    const LineageSource *stored = &walk->lineage.sources.items[node_at(walk, node)->first_source];
    if (node_at(walk, node)->kind == NODE_STORE && stored->has_value) {
        node_at(walk, node)->has_value = true;
        node_at(walk, node)->value = stored->value;
    }
    want_address(walk, node, step, lane);
}

static NodeKind kind_of(const Walk *walk, const TapeStep *step) {
    const char *opcode = walk->record->details.steps.items[walk->step].opcode;
    if (step->kind != STEP_ASSIGN)
        return step->kind == STEP_LOAD && !is_vote(walk) ? NODE_LOAD
               : step->kind == STEP_SHUFFLE              ? NODE_SHUFFLE
                                                         : NODE_MIXTURE;
    bool feeds_atomic = opcode && (starts_with(opcode, "atom.") || starts_with(opcode, "red."));
    return step->adds || step->following == FOLLOW_COPIES || feeds_atomic ? NODE_MOVE
                                                                          : NODE_ARITHMETIC;
}

static void want_sources(Walk *walk, const TapeStep *step, uint32_t node, uint32_t lane) {
    const int32_t *pattern = step->kind == STEP_ASSIGN ? NULL : step_pattern(walk->record, step);
    LineageSource source = {.user = node};
    if (step->kind == STEP_ASSIGN) {
        source.is_choice = true;
        for (size_t i = 0; i < COUNT_OF(step->from); i++)
            if (step->adds && step->following != FOLLOW_COPIES)
                want_cell(walk, step->from[i], lane, source);
            else
                want_operand(walk, node, step->from[i], i, lane);
    } else if (step->kind == STEP_LOAD) {
        Place place = step_place(walk->record, step, lane);
        if (!is_vote(walk))
            node_at(walk, node)->part = details_part_at(walk->record, place, step->bytes);
        want_memory(walk, node, place, step->bytes);
        want_address(walk, node, step, lane);
    } else if (step->kind == STEP_SHUFFLE) {
        want_cell(walk, CELL_SENT, (uint32_t)pattern[lane], source);
    } else {
        bool is_team = step->kind == STEP_TEAM;
        FOR_EACH_LANE (other, is_team ? step->lanes : (uint32_t)pattern[lane])
            want_cell(walk, is_team ? CELL_SENT : step->access.address, other, source);
    }
}

static void undo_assignment(Walk *walk, const TapeStep *step) {
    LaneCell target = step_target(step);
    size_t cell = walk->first_cell + target;
    uint32_t lanes = walk->waiting_lanes[cell] & step->lanes, nodes[WARP_SIZE];
    walk->waiting_lanes[cell] &= ~lanes;
    FOR_EACH_LANE (lane, lanes) {
        nodes[lane] = add_thread_node(walk, kind_of(walk, step), lane);
        for (uint32_t i = walk->in_cells[cell * WARP_SIZE + lane]; i;
             i = walk->waiters.items[i].next)
            satisfy(walk, walk->waiters.items[i].source, nodes[lane]);
    }
    FOR_EACH_LANE (lane, lanes) {
        want_sources(walk, step, nodes[lane], lane);
        if (step->adds)
            want_cell(walk, target, lane, (LineageSource){.user = nodes[lane]});
    }
}

static void undo_step(Walk *walk, const TapeStep *step) {
    const Record *record = walk->record;
    if (!walk->warp) {
        walk->warp = &record->warps.items[step_warp(step)];
        walk->first_cell =
            (size_t)walk->warp->seat * record->cells_per_seat.items[walk->warp->launch];
    }
    if (step->kind == STEP_WARP)
        walk->warp = NULL;
    else if (step->kind == STEP_START)
        memset(&walk->waiting_lanes[walk->first_cell], 0,
               record->cells_per_seat.items[walk->warp->launch] * sizeof(uint32_t));
    else if (step->kind != STEP_STORE)
        undo_assignment(walk, step);
    else
        for (uint32_t lane = WARP_SIZE; lane-- > 0;)
            if (step->lanes >> lane & 1)
                undo_store(walk, step, lane);
}

// ---- The host's ----

// For the part of the transfer that the source reads.
static uint32_t add_host_node(Walk *walk, const PlaceTransfer *transfer, Place at,
                              LineageSource source, uint32_t latest) {
    Place start = source.place > transfer->place ? source.place : transfer->place;
    Place end = source.place + source.bytes, limit = transfer->place + (Place)transfer->size;
    ArrayPart part = details_part_at(walk->record, start, (end < limit ? end : limit) - start);
    const ArrayPart *known = &node_at(walk, latest)->part;
    if (latest && known->array == part.array && known->offset == part.offset &&
        known->bytes == part.bytes)
        return latest;
    if (at != start && source.node && node_at(walk, source.node)->step == walk->step)
        return source.node;
    LineageNode node = {.kind = transfer->kind == TRANSFER_IN     ? NODE_UPLOAD
                                : transfer->kind == TRANSFER_COPY ? NODE_COPY
                                                                  : NODE_FILL,
                        .is_whole_transfer = part.bytes == transfer->size,
                        .part = part,
                        .site = transfer->site,
                        .position = transfer->other + (start - transfer->place)};
    node.has_value = node.kind != NODE_COPY && part.bytes <= sizeof node.value;
    if (node.kind == NODE_UPLOAD) {
        memcpy(&node.value, walk->record->crossings.bytes.data + node.position,
               node.has_value ? part.bytes : 0);
    } else if (node.kind == NODE_FILL) {
        for (uint32_t i = 0; node.has_value && i < part.bytes; i++)
            node.value |=
                (uint64_t)(uint8_t)(transfer->other >> (start - transfer->place + i) % 4 * 8)
                << 8 * i;
    }
    return add_node(walk, node);
}

static void undo_transfer(Walk *walk, const PlaceTransfer *transfer) {
    size_t first_new = walk->lineage.nodes.count;
    uint32_t node = 0;
    for (Place at = transfer->place; at - transfer->place < transfer->size; at++) {
        if (!walk->page_has_waiters[at >> PAGE_SHIFT]) {
            at |= (1u << PAGE_SHIFT) - 1;
            continue;
        }
        for (uint32_t i = walk->at_places[at]; i; i = walk->waiters.items[i].next) {
            uint32_t source = walk->waiters.items[i].source;
            node = add_host_node(walk, transfer, at, walk->lineage.sources.items[source], node);
            satisfy(walk, source, node);
        }
        walk->at_places[at] = 0;
    }
    for (size_t i = first_new; transfer->kind == TRANSFER_COPY && i < walk->lineage.nodes.count;
         i++)
        want_memory(walk, (uint32_t)i, (Place)node_at(walk, i)->position,
                    node_at(walk, i)->part.bytes);
}

// What the host fetched is the root's value, unless something wrote there afterwards.
static void see_return(Walk *walk, const PlaceTransfer *transfer) {
    LineageNode *root = node_at(walk, 0);
    const LineageSource *source = &walk->lineage.sources.items[root->first_source];
    if (root->has_value || source->node || source->next || source->bytes > sizeof root->value ||
        source->place < transfer->place ||
        source->place + source->bytes > transfer->place + transfer->size)
        return;
    root->has_value = true;
    root->position = transfer->other + (source->place - transfer->place);
    memcpy(&root->value, walk->record->crossings.bytes.data + root->position, source->bytes);
}

// ---- The walk ----

static void mark_data(Lineage *lineage) {
    lineage->nodes.items[0].is_data = true;
    LIST_FOR_EACH (node, &lineage->nodes) {
        FOR_EACH_SOURCE(source, lineage, node) {
            lineage->nodes.items[source->node].is_data |= node->is_data && !source->is_choice;
        }
    }
}

static Lineage walk_back(const Record *record, size_t steps, Place place, uint32_t bytes,
                         size_t count) {
    size_t places = (record->place_count + 1) * sizeof(uint32_t);
    size_t cells = (record->most_cells + 1) * WARP_SIZE * sizeof(uint32_t);
    Walk walk = {.record = record,
                 .step = steps,
                 .at_places = pages_alloc_sparse(places),
                 .in_cells = pages_alloc_sparse(cells),
                 .waiting_lanes = xcalloc(record->most_cells + 1, sizeof(uint32_t)),
                 .page_has_waiters = xcalloc((record->place_count >> PAGE_SHIFT) + 1, 1)};
    LIST_PUSH(&walk.waiters, (Waiter){0});
    LIST_PUSH(&walk.lineage.sources, (LineageSource){0});
    add_node(&walk,
             (LineageNode){.kind = NODE_ROOT, .part = details_part_at(record, place, bytes)});
    for (size_t i = 0; i < count; i++)
        want_memory(&walk, 0, place + (Place)i * bytes, bytes);
    while (walk.step-- > 0 && !walk.lineage.is_truncated) {
        const TapeStep *step = &record->steps.items[walk.step];
        if (step->kind != STEP_TRANSFER)
            undo_step(&walk, step);
        else if (record->transfers.items[step->to].kind == TRANSFER_OUT)
            see_return(&walk, &record->transfers.items[step->to]);
        else
            undo_transfer(&walk, &record->transfers.items[step->to]);
        walk.lineage.is_truncated = walk.lineage.nodes.count > LINEAGE_MOST_NODES ||
                                    walk.lineage.sources.count > 4 * (size_t)LINEAGE_MOST_NODES;
    }
    mark_data(&walk.lineage);
    pages_free(walk.at_places, places);
    pages_free(walk.in_cells, cells);
    free(walk.waiting_lanes);
    free(walk.page_has_waiters);
    LIST_FREE(&walk.waiters);
    return walk.lineage;
}

Lineage lineage_of_returned(const Record *record, size_t position, uint32_t bytes, size_t count) {
    for (size_t i = record->steps.count; i-- > 0;) {
        const TapeStep *step = &record->steps.items[i];
        const PlaceTransfer *out =
            step->kind == STEP_TRANSFER ? &record->transfers.items[step->to] : NULL;
        if (out && out->kind == TRANSFER_OUT && position - out->other < out->size)
            return walk_back(record, i + 1, out->place + (Place)(position - out->other), bytes,
                             count);
    }
    return (Lineage){0};
}

Lineage lineage_of_part(const Record *record, ArrayPart part) {
    return walk_back(record, record->steps.count, part.array->first_place + (Place)part.offset,
                     part.bytes, 1);
}

void lineage_free(Lineage *lineage) {
    LIST_FREE(&lineage->nodes);
    LIST_FREE(&lineage->sources);
}

const LineageSource *lineage_only_source(const Lineage *lineage, const LineageNode *node) {
    const LineageSource *only = NULL;
    FOR_EACH_SOURCE(source, lineage, node) {
        if (!source->is_choice && only)
            return NULL;
        only = source->is_choice ? only : source;
    }
    return passes_on(node->kind) ? only : NULL;
}

bool lineage_reads_unwritten(const Lineage *lineage, const LineageNode *node) {
    FOR_EACH_SOURCE(source, lineage, node)
    if (source->bytes && !source->node)
        return !lineage->is_truncated && (node->kind == NODE_LOAD || node->kind == NODE_ATOMIC);
    return false;
}
