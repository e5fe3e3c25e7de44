#include "host/client/cudart/api.h"

API cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                 size_t shared_bytes, cudaStream_t stream) {
    LaunchRequest launch = launch_request(function, grid, block, shared_bytes);
    return send_launch((Destination){.name = "launch", .stream = stream_word(stream)}, &launch,
                       arguments);
}

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif

API cudaError_t __cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                   size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(function, grid, block, arguments, shared_bytes, stream);
}

API cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block,
                                            void **arguments, size_t shared_bytes,
                                            cudaStream_t stream) {
    LaunchRequest launch = launch_request(function, grid, block, shared_bytes);
    launch.is_cooperative = true;
    return send_launch(ON_STREAM(stream), &launch, arguments);
}

// Attributes other than these two are hints about scheduling and caches.
API cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function,
                                    void **arguments) {
    if (!config)
        return REFUSE(cudaErrorInvalidValue);
    LaunchRequest launch =
        launch_request(function, config->gridDim, config->blockDim, config->dynamicSmemBytes);
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeCooperative)
            launch.is_cooperative = attribute->val.cooperative != 0;
        if (attribute->id == cudaLaunchAttributeClusterDimension &&
            (attribute->val.clusterDim.x | attribute->val.clusterDim.y |
             attribute->val.clusterDim.z) > 1)
            cudalab_unsupported("thread block clusters");
    }
    return send_launch(ON_STREAM(config->stream), &launch, arguments);
}

API cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
    if (!attributes)
        return REFUSE(cudaErrorInvalidValue);
    struct cudaFuncAttributes answer;
    cudaError_t error = FORWARD(OP_KERNEL_ATTRIBUTES, .arguments = {WORD(function), WORD(&answer)});
    if (error == cudaSuccess)
        *attributes = answer;
    return error;
}

API cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute,
                                     int value) {
    return FORWARD(OP_SET_KERNEL_ATTRIBUTE, .arguments = {WORD(function), attribute, WORD(value)});
}

API cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache preference) {
    if (preference > cudaFuncCachePreferEqual)
        return REFUSE(cudaErrorInvalidValue);
    return FORWARD(OP_KERNEL_ATTRIBUTES, .arguments = {WORD(function)});
}

API cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig banks) {
    (void)banks;
    return FORWARD(OP_KERNEL_ATTRIBUTES, .arguments = {WORD(function)});
}

API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                              int threads, size_t shared_bytes) {
    return FORWARD_FOR(blocks, OP_OCCUPANCY,
                       .arguments = {WORD(function), WORD(threads), shared_bytes});
}

API cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int threads, size_t shared_bytes, unsigned flags) {
    (void)flags;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

API cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes,
                                                          const void *function, int blocks,
                                                          int threads) {
    if (!shared_bytes || blocks < 1)
        return REFUSE(cudaErrorInvalidValue);
    size_t enough = 0;
    for (size_t step = 1 << 18; step; step /= 2) {
        int fitting = 0;
        cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function,
                                                                          threads, enough + step);
        if (error != cudaSuccess)
            return error;
        enough += fitting >= blocks ? step : 0;
    }
    *shared_bytes = enough;
    return cudaSuccess;
}
