// A graph's nodes run in the order in which they were added. A node's dependencies must exist
// before it does, so that order respects them and they need not be sent.
#include "client/cudart/api.h"

#define NEW_NODE(node, graph) ((Destination){__func__, WORD(graph), 0, (node)})
#define EXISTING_NODE(graph, node)                                                                 \
    ((Destination){__func__, WORD(graph), WORD(node) % HANDLE_SPACING, NULL})
#define GRAPH_OF(node) (WORD(node) - WORD(node) % HANDLE_SPACING)

API cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    return FORWARD(OP_CAPTURE_BEGIN, .stream = stream_word(stream), .arguments = {mode});
}

API cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    if (graph)
        *graph = NULL;
    return FORWARD_FOR(graph, OP_CAPTURE_END, .stream = stream_word(stream));
}

API cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return flags ? REFUSE(cudaErrorInvalidValue) : FORWARD_FOR(graph, OP_GRAPH_CREATE);
}

API cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    return FORWARD_FOR(clone, OP_GRAPH_COPY, .arguments = {WORD(graph)});
}

API cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                     unsigned long long flags) {
    (void)flags;
    return FORWARD_FOR(executable, OP_GRAPH_COPY, .arguments = {WORD(graph), true});
}

API cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                              unsigned long long flags) {
    return cudaGraphInstantiate(executable, graph, flags);
}

API cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                    cudaGraphExecUpdateResultInfo *info) {
    cudaError_t error = FORWARD(OP_GRAPH_UPDATE, .arguments = {WORD(executable), WORD(graph)});
    if (info)
        *info = (cudaGraphExecUpdateResultInfo){
            .result = error ? cudaGraphExecUpdateErrorTopologyChanged : cudaGraphExecUpdateSuccess};
    return error;
}

API cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return FORWARD(OP_GRAPH_NODES, .stream = stream_word(stream), .arguments = {WORD(executable)});
}

API cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return FORWARD(OP_GRAPH_LAUNCH, .stream = stream_word(stream), .arguments = {WORD(executable)});
}

API cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return FORWARD(OP_GRAPH_DESTROY, .arguments = {WORD(graph)});
}

API cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return FORWARD(OP_GRAPH_DESTROY, .arguments = {WORD(executable)});
}

API cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    size_t capacity = nodes && count ? *count : 0;
    cudaError_t error = FORWARD_FOR(count, OP_GRAPH_NODES, .arguments = {WORD(graph)});
    if (error != cudaSuccess || !nodes || !count)
        return error;
    for (size_t i = 0; i < capacity; i++)
        nodes[i] = i < *count ? (cudaGraphNode_t)(WORD(graph) + 1 + i) : NULL;
    *count = *count < capacity ? *count : capacity;
    return cudaSuccess;
}

static cudaError_t send_kernel_node(Destination destination,
                                    const struct cudaKernelNodeParams *kernel) {
    LaunchRequest launch =
        launch_request(kernel->func, kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes);
    return send_launch(destination, &launch, kernel->kernelParams);
}

API cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t after_count,
                                       const struct cudaKernelNodeParams *kernel) {
    (void)after, (void)after_count;
    return send_kernel_node(NEW_NODE(node, graph), kernel);
}

API cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *kernel) {
    return send_kernel_node(EXISTING_NODE(GRAPH_OF(node), node), kernel);
}

API cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 const struct cudaKernelNodeParams *kernel) {
    return send_kernel_node(EXISTING_NODE(executable, node), kernel);
}

API cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t after_count,
                                       const struct cudaMemcpy3DParms *copy) {
    (void)after, (void)after_count;
    return send_copy_3d(NEW_NODE(node, graph), copy, COPY_IS_ASYNC);
}

API cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                         const cudaGraphNode_t *after, size_t after_count, void *to,
                                         const void *from, size_t bytes,
                                         enum cudaMemcpyKind direction) {
    (void)after, (void)after_count;
    return send_copy(NEW_NODE(node, graph),
                     &(CopyRequest){pointer_side(to, 0), pointer_side(from, 0), bytes, 1, 1,
                                    direction, COPY_IS_ASYNC});
}

API cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *after, size_t after_count,
                                       const struct cudaMemsetParams *set) {
    (void)after, (void)after_count;
    return send_set(NEW_NODE(node, graph),
                    &(SetRequest){pointer_side(set->dst, set->pitch), set->width * set->elementSize,
                                  set->height, 1, set->value, set->elementSize,
                                  COPY_IS_ASYNC | (set->height > 1 ? COPY_IS_2D : 0)});
}

API cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t after_count,
                                     const struct cudaHostNodeParams *host) {
    (void)after, (void)after_count;
    return forward_work(
        NEW_NODE(node, graph),
        &(Message){OP_HOST_FUNCTION, .arguments = {WORD(host->fn), WORD(host->userData)}});
}

API cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *after, size_t after_count) {
    (void)after, (void)after_count;
    return forward_work(NEW_NODE(node, graph), &(Message){.operation = OP_NOTHING});
}
