#include "host/client/cudart/api.h"

enum { INFO_FLAGS, INFO_PRIORITY, INFO_NUMBER, INFO_CAPTURE_STATUS };

API cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return FORWARD_FOR(stream, OP_STREAM_CREATE);
}

API cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return FORWARD_FOR(stream, OP_STREAM_CREATE, .arguments = {flags});
}

API cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return FORWARD_FOR(stream, OP_STREAM_CREATE, .arguments = {flags, WORD(priority)});
}

API cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return FORWARD(OP_STREAM_DESTROY, .stream = WORD(stream));
}

static cudaError_t ask_about(Destination stream, int question, void *answer, size_t size) {
    Message message = {OP_STREAM_INFO, stream.name, .stream = stream.stream,
                       .arguments = {question == INFO_CAPTURE_STATUS}};
    cudaError_t error = forward_for(answer, size, &message);
    if (error == cudaSuccess)
        __builtin_memcpy(answer, &message.results[question], size);
    return error;
}

API cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return ask_about(ON_STREAM(stream), INFO_FLAGS, flags, sizeof *flags);
}

API cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return ask_about(ON_STREAM(stream), INFO_PRIORITY, priority, sizeof *priority);
}

API cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    return ask_about(ON_STREAM(stream), INFO_NUMBER, id, sizeof *id);
}

API cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return ask_about(ON_STREAM(stream), INFO_CAPTURE_STATUS, status, sizeof *status);
}

#if CUDART_VERSION >= 13000
// The graph that a capture is making has no handle until the capture ends.
API cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                         unsigned long long *id, cudaGraph_t *graph,
                                         const cudaGraphNode_t **nodes,
                                         const cudaGraphEdgeData **edges, size_t *count) {
    cudaError_t error = cudaStreamIsCapturing(stream, status);
    if (error == cudaSuccess && *status != cudaStreamCaptureStatusNone &&
        (id || graph || nodes || edges || count))
        cudalab_unsupported("asking cudaStreamGetCaptureInfo for more than the status");
    return error;
}
#endif

#if CUDART_VERSION >= 12080
API cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    cudaError_t error = ask_about(ON_STREAM(stream), INFO_FLAGS, device, sizeof *device);
    if (error == cudaSuccess)
        *device = 0;
    return error;
}
#endif

// A stream's attributes are hints about caches and waiting.
API cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                       const cudaStreamAttrValue *value) {
    (void)attribute;
    return value ? FORWARD(OP_STREAM_INFO, .stream = stream_word(stream))
                 : REFUSE(cudaErrorInvalidValue);
}

API cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return FORWARD(OP_STREAM_SYNCHRONIZE, .stream = stream_word(stream));
}

// Not being ready is no failure, and does not become the last error.
static cudaError_t query(Message *message) {
    cudaError_t error = forward(message);
    return error == cudaSuccess && message->results[0] ? cudaErrorNotReady : error;
}

API cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return query(
        &MESSAGE(OP_STREAM_SYNCHRONIZE, .stream = stream_word(stream), .arguments = {true}));
}

API cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    if (flags > cudaEventWaitExternal)
        return REFUSE(cudaErrorInvalidValue);
    return FORWARD(OP_STREAM_WAIT, .stream = stream_word(stream),
                   .arguments = {WORD(event), flags});
}

API cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    return FORWARD(OP_HOST_FUNCTION, .stream = stream_word(stream),
                   .arguments = {WORD(function), WORD(data)});
}

API cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                      void *data, unsigned flags) {
    if (flags)
        return REFUSE(cudaErrorInvalidValue);
    return FORWARD(OP_HOST_FUNCTION, .stream = stream_word(stream),
                   .arguments = {WORD(callback), WORD(data), true, WORD(stream)});
}

API cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return FORWARD_FOR(event, OP_EVENT_CREATE);
}

API cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return FORWARD_FOR(event, OP_EVENT_CREATE, .arguments = {flags});
}

API cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return FORWARD(OP_EVENT_DESTROY, .arguments = {WORD(event)});
}

API cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return FORWARD(OP_EVENT_RECORD, .stream = stream_word(stream), .arguments = {WORD(event)});
}

API cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    if (flags == cudaEventRecordExternal)
        cudalab_unsupported("cudaEventRecordExternal");
    return flags ? REFUSE(cudaErrorInvalidValue) : cudaEventRecord(event, stream);
}

API cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return FORWARD(OP_EVENT_SYNCHRONIZE, .arguments = {WORD(event)});
}

API cudaError_t cudaEventQuery(cudaEvent_t event) {
    return query(&MESSAGE(OP_EVENT_SYNCHRONIZE, .arguments = {WORD(event), true}));
}

API cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    int64_t nanoseconds = 0;
    cudaError_t error = FORWARD_FOR(milliseconds ? &nanoseconds : NULL, OP_EVENT_ELAPSED,
                                    .arguments = {WORD(start), WORD(end)});
    if (error == cudaSuccess && milliseconds)
        *milliseconds = (float)nanoseconds / 1e6f;
    return error;
}
