// Orders the code so that lanes meet again where a GPU's do. The lanes that are furthest behind run
// first, so each run must come after all that lead to it, each loop must be in one piece, and only
// its last operation may jump back. The compiler's own order promises none of that.
#include "device/decode/decode.h"
#include "device/decode/flow_graph.h"

// A label is 2 * a run's number for its start, and one more for the jump back that ends its loop.
typedef uint32_t Label;

typedef struct {
    const Program *old;
    Program *new; // only its operations and sites
    FlowGraph graph;
    LIST(Label) order;
} Layout;

// A loop needs no such jump if it has one latch, and that is in no inner loop.
static bool needs_closing_jump(const FlowGraph *graph, uint32_t header) {
    const RunList *latches = &graph->runs.items[header].latches;
    if (latches->count != 1)
        return latches->count > 1;
    const Run *latch = &graph->runs.items[latches->items[0]];
    return latches->items[0] != header && (latch->loop != header || latch->latches.count);
}

// The reverse postorder, with each loop's members gathered behind its header.
static void choose_order(Layout *layout) {
    const FlowGraph *graph = &layout->graph;
    RunList *members = xcalloc(graph->runs.count, sizeof *members), pending = {0};
    LIST_FOR_EACH (run, &graph->postorder) {
        uint32_t loop = graph->runs.items[*run].loop;
        LIST_PUSH(loop == NO_RUN ? &pending : &members[loop], 2 * *run);
    }
    while (pending.count) {
        Label label = pending.items[--pending.count];
        LIST_PUSH(&layout->order, label);
        if (label % 2)
            continue;
        if (needs_closing_jump(graph, label / 2))
            LIST_PUSH(&pending, label + 1);
        LIST_FOR_EACH (member, &members[label / 2])
            LIST_PUSH(&pending, *member);
        LIST_FREE(&members[label / 2]);
    }
    free(members);
    LIST_FREE(&pending);
}

static Label label_for(const FlowGraph *graph, const Run *from, uint32_t operation) {
    uint32_t to = graph->run_at[operation - graph->start];
    return 2 * to + (is_ancestor(&graph->runs.items[to], from) && needs_closing_jump(graph, to));
}

static void add_jump(Layout *layout, Label to, uint32_t like_operation) {
    const OpSite *like = &layout->old->sites.items[like_operation];
    LIST_PUSH(&layout->new->ops, (Op){.control = CONTROL_BRANCH, .target = to});
    LIST_PUSH(
        &layout->new->sites,
        (OpSite){.place = like->place, .is_library = like->is_library, .function = like->function});
}

// Jumps get labels for targets.
static void add_run(Layout *layout, const Run *run, Label next) {
    const FlowGraph *graph = &layout->graph;
    for (uint32_t at = run->start; at < run->end; at++) {
        LIST_PUSH(&layout->new->ops, layout->old->ops.items[at]);
        LIST_PUSH(&layout->new->sites, layout->old->sites.items[at]);
    }
    Op *last = LIST_LAST(&layout->new->ops);
    uint32_t count, *targets = jump_targets(last, &count);
    for (uint32_t i = 0; i < count; i++)
        targets[i] = label_for(graph, run, targets[i]);
    if (!falls_through(last) && last->control == CONTROL_BRANCH && last->target == next) {
        layout->new->sites.count = --layout->new->ops.count;
        return;
    }
    if (!falls_through(last) || run == LIST_LAST(&graph->runs))
        return;
    Label follower = label_for(graph, run, run->end);
    if (follower != next && last->control == CONTROL_BRANCH && last->target == next) {
        last->target = follower;
        last->guard_flip = ~last->guard_flip;
    } else if (follower != next) {
        add_jump(layout, follower, run->end - 1);
    }
}

static void lay_out_function(const Program *old, Program *new, uint32_t start, uint32_t end) {
    Layout layout = {.old = old, .new = new, .graph = flow_graph_new(old->ops.items, start, end)};
    choose_order(&layout);
    size_t first = new->ops.count;
    uint32_t *places = xcalloc(2 * layout.graph.runs.count, sizeof *places);
    LIST_FOR_EACH (label, &layout.order) {
        const Run *run = &layout.graph.runs.items[*label / 2];
        places[*label] = new->ops.count;
        if (*label % 2)
            add_jump(&layout, *label - 1, run->start);
        else
            add_run(&layout, run, label == LIST_LAST(&layout.order) ? NO_RUN : label[1]);
    }
    for (size_t at = first; at < new->ops.count; at++) {
        uint32_t count, *targets = jump_targets(&new->ops.items[at], &count);
        for (uint32_t i = 0; i < count; i++)
            targets[i] = places[targets[i]];
    }
    free(places);
    LIST_FREE(&layout.order);
    flow_graph_free(&layout.graph);
}

void layout_program(Program *program) {
    Program new = {0};
    LIST_FOR_EACH (function, &program->functions) {
        uint32_t start = function->entry, end = function_end(program, function);
        function->entry = new.ops.count;
        lay_out_function(program, &new, start, end);
    }
    LIST_FREE(&program->ops);
    LIST_FREE(&program->sites);
    program->ops = new.ops;
    program->sites = new.sites;
}
