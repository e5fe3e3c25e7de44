#include "device/decode/flow_graph.h"

static void find_runs(FlowGraph *graph, const Op *ops, uint32_t end) {
    uint32_t start = graph->start, count;
    bool *starts_run = xcalloc(end - start + 1, sizeof *starts_run);
    starts_run[0] = true;
    for (uint32_t at = start; at < end; at++) {
        const uint32_t *targets = jump_targets((Op *)&ops[at], &count);
        for (uint32_t i = 0; i < count; i++)
            starts_run[targets[i] - start] = true;
        starts_run[at + 1 - start] |= count || !falls_through(&ops[at]);
    }
    for (uint32_t at = start; at < end; at++) {
        if (starts_run[at - start])
            LIST_PUSH(&graph->runs, (Run){.start = at, .loop = NO_RUN});
        LIST_LAST(&graph->runs)->end = at + 1;
        graph->run_at[at - start] = graph->runs.count - 1;
    }
    free(starts_run);
}

static int falling(const void *a, const void *b) {
    return (*(const uint32_t *)a < *(const uint32_t *)b) -
           (*(const uint32_t *)a > *(const uint32_t *)b);
}

static void link_runs(FlowGraph *graph, const Op *ops) {
    for (uint32_t index = 0, count; index < graph->runs.count; index++) {
        Run *run = &graph->runs.items[index];
        const uint32_t *targets = jump_targets((Op *)&ops[run->end - 1], &count);
        for (uint32_t i = 0; i < count; i++)
            LIST_PUSH(&run->successors, graph->run_at[targets[i] - graph->start]);
        if (falls_through(&ops[run->end - 1]) && index + 1 < graph->runs.count)
            LIST_PUSH(&run->successors, index + 1);
        if (run->successors.count > 1)
            qsort(run->successors.items, run->successors.count, sizeof(uint32_t), falling);
    }
}

// Later successors are searched first, so that the reverse postorder keeps the compiler's order
// where it can. Returns the reachable runs in the order they were entered.
static RunList search(FlowGraph *graph) {
    Run *runs = graph->runs.items;
    uint32_t *searched = xcalloc(graph->runs.count, sizeof *searched), clock = 0;
    RunList path = {0}, preorder = {0};
    for (uint32_t next = 0; next != NO_RUN || path.count;) {
        if (next != NO_RUN && !runs[next].entered) {
            runs[next].entered = ++clock;
            LIST_PUSH(&path, next);
            LIST_PUSH(&preorder, next);
        }
        if (!path.count)
            break;
        uint32_t at = *LIST_LAST(&path);
        if (searched[at] < runs[at].successors.count) {
            next = runs[at].successors.items[searched[at]++];
            bool is_on_path = runs[next].entered && !runs[next].left;
            LIST_PUSH(is_on_path ? &runs[next].latches : &runs[next].predecessors, at);
        } else {
            next = NO_RUN;
            runs[at].left = ++clock;
            LIST_PUSH(&graph->postorder, at);
            path.count--;
        }
    }
    free(searched);
    LIST_FREE(&path);
    return preorder;
}

// The header of the outermost loop found so far around a run, or else the run.
static uint32_t outermost(uint32_t *merged_into, uint32_t run) {
    while (merged_into[run] != run)
        run = merged_into[run] = merged_into[merged_into[run]];
    return run;
}

// Inner loops first. A loop is what leads to a latch without passing the header.
static void find_loops(FlowGraph *graph, const RunList *preorder) {
    Run *runs = graph->runs.items;
    uint32_t *merged_into = xcalloc(graph->runs.count, sizeof *merged_into);
    for (uint32_t i = 0; i < graph->runs.count; i++)
        merged_into[i] = i;
    RunList pending = {0};
    for (size_t i = preorder->count; i-- > 0;) {
        uint32_t header = preorder->items[i];
        LIST_FOR_EACH (latch, &runs[header].latches)
            LIST_PUSH(&pending, *latch);
        while (pending.count) {
            uint32_t member = outermost(merged_into, pending.items[--pending.count]);
            if (member == header || !is_ancestor(&runs[header], &runs[member]))
                continue;
            runs[member].loop = merged_into[member] = header;
            LIST_FOR_EACH (predecessor, &runs[member].predecessors)
                LIST_PUSH(&pending, *predecessor);
        }
    }
    free(merged_into);
    LIST_FREE(&pending);
}

FlowGraph flow_graph_new(const Op *ops, uint32_t start, uint32_t end) {
    FlowGraph graph = {.start = start, .run_at = xcalloc(end - start, sizeof(uint32_t))};
    find_runs(&graph, ops, end);
    if (!graph.runs.count)
        return graph;
    link_runs(&graph, ops);
    RunList preorder = search(&graph);
    find_loops(&graph, &preorder);
    LIST_FREE(&preorder);
    return graph;
}

void flow_graph_free(FlowGraph *graph) {
    LIST_FOR_EACH (run, &graph->runs) {
        LIST_FREE(&run->successors);
        LIST_FREE(&run->predecessors);
        LIST_FREE(&run->latches);
    }
    LIST_FREE(&graph->runs);
    LIST_FREE(&graph->postorder);
    free(graph->run_at);
}
