// Graphs that are built, inspected and changed by hand.
#include "api.h"

__global__ void step(int *value, int factor) {
    *value = *value * factor + 1;
}
static void CUDART_CB negate(void *value) {
    *(int *)value = -*(int *)value;
}

static int *device, *pinned;

struct Step {
    int factor;
    void *arguments[2] = {&device, &factor};
    cudaKernelNodeParams node = {(void *)step, 1, 1, 0, arguments, nullptr};
};

static void run(const char *name, cudaGraphExec_t executable) {
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaDeviceSynchronize());
    printf("%s: %d\n", name, *pinned);
}

static void describe(cudaGraph_t graph) {
    cudaGraphNode_t nodes[8], from[8], to[8];
    size_t node_count = 8, roots, edges = 8;
    CHECK(cudaGraphGetNodes(graph, nodes, &node_count));
    CHECK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    CHECK(cudaGraphGetEdges(graph, from, to, nullptr, &edges));
    printf("%zu roots, %zu edges, the rest cleared: %d; types", roots, edges, !nodes[7] && !to[7]);
    for (size_t i = 0; i < node_count; i++) {
        cudaGraphNodeType type;
        CHECK(cudaGraphNodeGetType(nodes[i], &type));
        printf(" %d", type);
    }
    printf("\n");
}

int main() {
    cudaGraph_t graph, child, clone;
    cudaGraphExec_t executable, other;
    cudaGraphExecUpdateResultInfo update;
    cudaGraphNode_t set, kernel, inner, nested, empty, copy, host;
    CHECK(cudaMalloc(&device, 4));
    CHECK(cudaMallocHost(&pinned, 4));
    Step twice{2}, tenfold{10}, thrice{3};
    cudaMemsetParams five = {device, 0, 5, 4, 1, 1};
    cudaHostNodeParams negation = {negate, pinned};

    CHECK(cudaGraphCreate(&child, 0));
    CHECK(cudaGraphAddKernelNode(&inner, child, nullptr, 0, &tenfold.node));
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &five));
    CHECK(cudaGraphAddKernelNode(&kernel, graph, &set, 1, &twice.node));
    CHECK(cudaGraphAddChildGraphNode(&nested, graph, &kernel, 1, child));
    CHECK(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
    cudaGraphNode_t both[] = {nested, empty};
    CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, both, 2, pinned, device, 4, DOWN));
    CHECK(cudaGraphAddHostNode(&host, graph, &copy, 1, &negation));
    CHECK(cudaGraphDestroy(child));
    describe(graph);
    CHECK(cudaGraphInstantiate(&executable, graph));
    run("as built", executable);

    CHECK(cudaGraphExecKernelNodeSetParams(executable, kernel, &thrice.node));
    run("another factor", executable);
    five.value = 7;
    CHECK(cudaGraphMemsetNodeSetParams(set, &five));
    run("only the graph changed", executable);
    CHECK(cudaGraphClone(&clone, graph));
    CHECK(cudaGraphInstantiate(&other, clone));
    run("its clone", other);

    SHOW(cudaGraphAddDependencies(graph, &set, &kernel, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &set, &set, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &set, &host, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &host, &set, nullptr, 1));
    SHOW(cudaGraphInstantiate(&other, graph));
    SHOW(cudaGraphRemoveDependencies(graph, &host, &set, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &empty, &copy, nullptr, 1));
    describe(graph);
    SHOW(cudaGraphExecUpdate(executable, graph, &update));
    SHOW_VALUE(update.result);
    CHECK(cudaDeviceReset());
}
