// Building, changing and inspecting a graph's nodes and edges.
#include "host/client/cudart/api.h"

enum { INFO_EDGE_COUNT = 1, INFO_EARLIER_NODE };

// Since CUDA 13, functions about edges take their annotations too, which only relax an edge.
#if CUDART_VERSION >= 13000
#define EDGE_DATA(qualifier) qualifier cudaGraphEdgeData *edge_data __attribute__((unused)),
#else
#define EDGE_DATA(qualifier)
#endif

// ---- Work ----

static cudaError_t send_kernel_node(Destination node, const struct cudaKernelNodeParams *kernel) {
    LaunchRequest launch =
        launch_request(kernel->func, kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes);
    return send_launch(node, &launch, kernel->kernelParams);
}

static cudaError_t send_copy_node(Destination node, const struct cudaMemcpy3DParms *copy) {
    return send_copy_3d(node, copy, COPY_IS_ASYNC);
}

static cudaError_t send_1d_copy_node(Destination node, void *to, const void *from, size_t bytes,
                                     enum cudaMemcpyKind direction) {
    return send_copy(node, &(CopyRequest){pointer_side(to, 0), pointer_side(from, 0), bytes, 1, 1,
                                          direction, COPY_IS_ASYNC});
}

static cudaError_t send_set_node(Destination node, const struct cudaMemsetParams *set) {
    return send_set(node, &(SetRequest){pointer_side(set->dst, set->pitch),
                                        set->width * set->elementSize, set->height, 1, set->value,
                                        set->elementSize, COPY_IS_ASYNC | COPY_IS_2D});
}

static cudaError_t send_host_node(Destination node, const struct cudaHostNodeParams *host) {
    return forward_work(
        node, &(Message){OP_HOST_FUNCTION, .arguments = {WORD(host->fn), WORD(host->userData)}});
}

#define NEW_NODE_PARAMETERS                                                                        \
    cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t after_count
#define NEW_NODE ((Destination){__func__, WORD(graph), 0, node, after, after_count})
#define NODE_OF(graph) ((Destination){__func__, WORD(graph), WORD(node) % HANDLE_SPACING})

// Defines the functions that add a kind of node, change it, and change it in an executable graph.
#define NODE_FUNCTIONS(kind, suffix, parameters, send, ...)                                        \
    API cudaError_t cudaGraphAdd##kind##Node##suffix(NEW_NODE_PARAMETERS,                          \
                                                     WITHOUT_PARENTHESES parameters) {             \
        return send(NEW_NODE, __VA_ARGS__);                                                        \
    }                                                                                              \
    API cudaError_t cudaGraph##kind##NodeSetParams##suffix(cudaGraphNode_t node,                   \
                                                           WITHOUT_PARENTHESES parameters) {       \
        return send(NODE_OF(WORD(node) - WORD(node) % HANDLE_SPACING), __VA_ARGS__);               \
    }                                                                                              \
    API cudaError_t cudaGraphExec##kind##NodeSetParams##suffix(                                    \
        cudaGraphExec_t executable, cudaGraphNode_t node, WITHOUT_PARENTHESES parameters) {        \
        return send(NODE_OF(executable), __VA_ARGS__);                                             \
    }

// clang-format off
NODE_FUNCTIONS(Kernel, , (const struct cudaKernelNodeParams *kernel), send_kernel_node, kernel)
NODE_FUNCTIONS(Memcpy, , (const struct cudaMemcpy3DParms *copy), send_copy_node, copy)
NODE_FUNCTIONS(Memcpy, 1D,
    (void *to, const void *from, size_t bytes, enum cudaMemcpyKind direction),
    send_1d_copy_node, to, from, bytes, direction)
NODE_FUNCTIONS(Memset, , (const struct cudaMemsetParams *set), send_set_node, set)
NODE_FUNCTIONS(Host, , (const struct cudaHostNodeParams *host), send_host_node, host)
// clang-format on

API cudaError_t cudaGraphAddEmptyNode(NEW_NODE_PARAMETERS) {
    return forward_work(NEW_NODE, &(Message){.operation = OP_NOTHING});
}

API cudaError_t cudaGraphAddChildGraphNode(NEW_NODE_PARAMETERS, cudaGraph_t child) {
    return forward_work(NEW_NODE, &(Message){OP_GRAPH_LAUNCH, .arguments = {WORD(child)}});
}

// ---- Edges ----

static cudaError_t change_edges(const char *name, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, size_t count, bool removes) {
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < count && error == cudaSuccess; i++)
        error = forward(
            &(Message){OP_GRAPH_EDGE, name, .arguments = {WORD(to[i]), WORD(from[i]), removes}});
    return error;
}

API cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                         const cudaGraphNode_t *to, EDGE_DATA(const) size_t count) {
    return graph ? change_edges(__func__, from, to, count, false) : REFUSE(cudaErrorInvalidValue);
}

API cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to,
                                            EDGE_DATA(const) size_t count) {
    return graph ? change_edges(__func__, from, to, count, true) : REFUSE(cudaErrorInvalidValue);
}

// ---- Questions ----

static uint64_t ask_about(cudaGraphNode_t node, size_t edge, int question) {
    Message message = MESSAGE(OP_GRAPH_NODE_INFO, .arguments = {WORD(node), edge});
    forward(&message);
    return message.results[question];
}

// CUDA's way of listing nodes: without an array it gives their number, and with one it fills that
// as far as both go and clears the rest.
typedef struct {
    cudaGraphNode_t *nodes;
    size_t capacity, count;
} Listing;

static void list_node(Listing *listing, uint64_t node) {
    if (listing->nodes && listing->count < listing->capacity)
        listing->nodes[listing->count] = (cudaGraphNode_t)node;
    listing->count++;
}

static size_t finish_listing(const Listing *listing) {
    for (size_t i = listing->count; listing->nodes && i < listing->capacity; i++)
        listing->nodes[i] = NULL;
    return listing->nodes && listing->capacity < listing->count ? listing->capacity
                                                                : listing->count;
}

static cudaError_t list_nodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count,
                              bool only_roots) {
    size_t total = 0;
    cudaError_t error = forward_for(
        count ? &total : NULL, sizeof total,
        &(Message){OP_GRAPH_NODES, only_roots ? "cudaGraphGetRootNodes" : "cudaGraphGetNodes",
                   .arguments = {WORD(graph)}});
    if (error != cudaSuccess || !count)
        return error;
    Listing listing = {nodes, nodes ? *count : 0};
    for (uint64_t node = WORD(graph) + 1; node <= WORD(graph) + total; node++)
        if (!only_roots || !ask_about((cudaGraphNode_t)node, 0, INFO_EDGE_COUNT))
            list_node(&listing, node);
    *count = finish_listing(&listing);
    return cudaSuccess;
}

API cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return list_nodes(graph, nodes, count, false);
}

API cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return list_nodes(graph, nodes, count, true);
}

API cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                  EDGE_DATA() size_t *count) {
    size_t total = 0;
    cudaError_t error =
        FORWARD_FOR(count ? &total : NULL, OP_GRAPH_NODES, .arguments = {WORD(graph)});
    if (error != cudaSuccess || !count)
        return error;
    Listing starts = {from, from ? *count : 0}, ends = {to, starts.capacity};
    for (uint64_t node = WORD(graph) + 1; node <= WORD(graph) + total; node++) {
        for (uint64_t edge = 0, earlier;
             (earlier = ask_about((cudaGraphNode_t)node, edge, INFO_EARLIER_NODE)); edge++) {
            list_node(&starts, earlier);
            list_node(&ends, node);
        }
    }
    finish_listing(&ends);
    *count = finish_listing(&starts);
    return cudaSuccess;
}

API cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type) {
    return FORWARD_FOR(type, OP_GRAPH_NODE_INFO, .arguments = {WORD(node)});
}
