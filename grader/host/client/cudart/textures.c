// Arrays, and texture and surface objects.
#include "host/client/cudart/api.h"

typedef struct cudaChannelFormatDesc Channels;

typedef struct {
    struct cudaResourceDesc resource;
    struct cudaTextureDesc texture;
} Description;

API Channels cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind kind) {
    return (Channels){x, y, z, w, kind};
}

API cudaError_t cudaMalloc3DArray(cudaArray_t *array, const Channels *channels,
                                  struct cudaExtent extent, unsigned flags) {
    if (!channels)
        return REFUSE(cudaErrorInvalidValue);
    ArrayShape shape = {{channels->x, channels->y, channels->z, channels->w},
                        channels->f,
                        flags,
                        extent.width,
                        extent.height,
                        extent.depth};
    return forward_for(array, sizeof *array,
                       &(Message){OP_ARRAY_CREATE, extent.depth ? __func__ : "cudaMallocArray",
                                  .payload = {{&shape, sizeof shape}}});
}

API cudaError_t cudaMallocArray(cudaArray_t *array, const Channels *channels, size_t width,
                                size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, channels, (struct cudaExtent){width, height, 0}, flags);
}

API cudaError_t cudaFreeArray(cudaArray_t array) {
    return FORWARD(OP_ARRAY_FREE, .arguments = {WORD(array)});
}

API cudaError_t cudaArrayGetInfo(Channels *channels, struct cudaExtent *extent, unsigned *flags,
                                 cudaArray_t array) {
    ArrayShape shape = {0};
    cudaError_t error = FORWARD(OP_ARRAY_INFO, .arguments = {WORD(array), WORD(&shape)});
    if (channels)
        *channels =
            (Channels){shape.bits[0], shape.bits[1], shape.bits[2], shape.bits[3], shape.kind};
    if (extent)
        *extent = (struct cudaExtent){shape.width, shape.height, shape.depth};
    if (flags)
        *flags = shape.flags;
    return error;
}

API cudaError_t cudaGetChannelDesc(Channels *channels, cudaArray_const_t array) {
    return cudaArrayGetInfo(channels, NULL, NULL, (cudaArray_t)array);
}

API cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                        const struct cudaResourceDesc *resource,
                                        const struct cudaTextureDesc *texture,
                                        const struct cudaResourceViewDesc *view) {
    if (!resource || !texture)
        return REFUSE(cudaErrorInvalidValue);
    if (view)
        cudalab_unsupported("cudaResourceViewDesc");
    Description description = {*resource, *texture};
    return FORWARD_FOR(object, OP_TEXTURE_CREATE, .payload = {{&description, sizeof description}});
}

API cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                        const struct cudaResourceDesc *resource) {
    if (!resource)
        return REFUSE(cudaErrorInvalidValue);
    Description description = {.resource = *resource};
    return FORWARD_FOR(object, OP_TEXTURE_CREATE, .arguments = {true},
                       .payload = {{&description, sizeof description}});
}

API cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return FORWARD(OP_TEXTURE_DESTROY, .arguments = {object});
}

API cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
    return FORWARD(OP_TEXTURE_DESTROY, .arguments = {object});
}

API cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                                 cudaTextureObject_t object) {
    Description description = {0};
    cudaError_t error = FORWARD(OP_TEXTURE_INFO, .arguments = {object, WORD(&description)});
    *resource = description.resource;
    return error;
}

API cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                                 cudaSurfaceObject_t object) {
    return cudaGetTextureObjectResourceDesc(resource, object);
}

API cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *texture,
                                                cudaTextureObject_t object) {
    Description description = {0};
    cudaError_t error = FORWARD(OP_TEXTURE_INFO, .arguments = {object, WORD(&description)});
    *texture = description.texture;
    return error;
}
