// Capturing, instantiating and launching graphs. nodes.c builds and inspects them by hand.
#include "host/client/cudart/api.h"

API cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    return FORWARD(OP_CAPTURE_BEGIN, .stream = stream_word(stream), .arguments = {mode});
}

API cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    if (graph)
        *graph = NULL;
    return FORWARD_FOR(graph, OP_CAPTURE_END, .stream = stream_word(stream));
}

API cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
    return FORWARD_FOR(mode, OP_CAPTURE_MODE, .arguments = {mode ? *mode : 0});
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
