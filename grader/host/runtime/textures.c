#include "host/runtime/textures.h"

#include "host/runtime/graphs.h"
#include "host/runtime/properties.h"
#include "host/runtime/state.h"

#include <inttypes.h>
#include <string.h>

#define CUBE_FACES 6

typedef struct {
    uint64_t handle; // the simulator's, which is what the program holds
    TextureDescription description;
} Texture;

static cudaError_t refuse_description(const Request *request, cudaError_t error, const char *why,
                                      const char *help) {
    return refuse(
        request, error,
        (Finding){.id = FINDING_BAD_COPY,
                  .message = say(request->session, "%s fails, because %s.", request->name, why),
                  .help = help});
}

// One, two or four channels of one size. Fills in those fields of `format`.
static cudaError_t read_channels(const Request *request, const int32_t bits[4], int kind,
                                 TextureFormat *format) {
    if (kind > cudaChannelFormatKindNone) {
        report_unsupported(request->session, request->site,
                           "compressed, planar and packed channel formats");
        return cudaErrorNotSupported;
    }
    int channels = !bits[1] ? 1 : !bits[2] ? 2 : 4;
    bool is_valid =
        kind >= 0 && kind <= cudaChannelFormatKindFloat &&
        (bits[0] == 16 || bits[0] == 32 || (bits[0] == 8 && kind != cudaChannelFormatKindFloat));
    for (int i = 1; i < 4; i++)
        is_valid &= bits[i] == (i < channels ? bits[0] : 0);
    format->kind = (TexelKind)kind;
    format->channels = channels;
    format->channel_bytes = bits[0] / 8;
    if (is_valid)
        return cudaSuccess;
    return refuse_description(
        request, cudaErrorInvalidChannelDescriptor,
        say(request->session, "no texel has channels of %d, %d, %d and %d bits and of kind %d",
            bits[0], bits[1], bits[2], bits[3], kind),
        "A texel has one, two or four equal channels of 8, 16 or 32 bits. Take the description "
        "from cudaCreateChannelDesc<T>(), with a T such as float or uchar4.");
}

// ---- Arrays ----

const Array *array_find(const Session *session, uint64_t handle) {
    return object_find(session, OBJECT_ARRAY, handle);
}

static bool is_valid_shape(const ArrayShape *shape) {
    if (!shape->width || shape->width > MAX_TEXTURE_WIDTH || shape->height > MAX_TEXTURE_HEIGHT ||
        shape->depth > MAX_TEXTURE_DEPTH)
        return false;
    if (shape->flags & cudaArrayCubemap)
        return shape->width == shape->height && shape->depth && shape->depth % CUBE_FACES == 0 &&
               (shape->depth == CUBE_FACES || shape->flags & cudaArrayLayered);
    if (shape->flags & cudaArrayLayered)
        return shape->depth > 0;
    return shape->height || !shape->depth;
}

// Its memory is released by whoever destroys it.
static void destroy_array(Session *session, void *array) {
    (void)session;
    free(array);
}

cudaError_t serve_array_create(Request *request) {
    Array array = {0};
    memcpy(&array.shape, request->payload, sizeof array.shape);
    TextureFormat format;
    cudaError_t error = capture_forbid(request, false);
    error = error ? error : read_channels(request, array.shape.bits, array.shape.kind, &format);
    if (error)
        return error;
    if (!is_valid_shape(&array.shape))
        return refuse_description(
            request, cudaErrorInvalidValue,
            say(request->session,
                "no array of this kind has %" PRIu64 " x %" PRIu64 " x %" PRIu64 " elements",
                array.shape.width, array.shape.height, array.shape.depth),
            "An array's sizes count elements, not bytes. cudaDeviceProp has their limits.");
    array.element_bytes = (uint64_t)format.channels * (uint64_t)format.channel_bytes;
    array.row_bytes = array.element_bytes * array.shape.width;
    array.rows = larger_of(array.shape.height, 1);
    error = memory_allocate(request, ALLOCATION_ARRAY,
                            array.row_bytes * array.rows * larger_of(array.shape.depth, 1),
                            &array.allocation);
    if (!error)
        request->results[0] =
            object_add(request->session,
                       (Object){OBJECT_ARRAY, memcpy(xmalloc(sizeof array), &array, sizeof array),
                                destroy_array});
    return error;
}

cudaError_t serve_array_info(Request *request) {
    const Array *array = array_find(request->session, request->arguments[0]);
    if (!array)
        return cudaErrorInvalidResourceHandle;
    link_write(request->session, request->arguments[1], &array->shape, sizeof array->shape);
    return cudaSuccess;
}

cudaError_t serve_array_free(Request *request) {
    Session *session = request->session;
    if (!request->arguments[0])
        return cudaSuccess;
    const Array *array = array_find(session, request->arguments[0]);
    if (!array)
        return refuse(request, cudaErrorInvalidResourceHandle,
                      (Finding){.id = FINDING_BAD_FREE,
                                .message = "cudaFreeArray was given something that is no CUDA "
                                           "array, or one that is already freed.",
                                .help = "Free each array exactly once."});
    cudaError_t error = host_wait_for_all(session);
    memory_release(session, array->allocation, request->site);
    object_destroy(session, OBJECT_ARRAY, request->arguments[0]);
    return error;
}

// ---- Texture and surface objects ----

static cudaError_t read_array(const Request *request, uint64_t handle, TextureFormat *format,
                              uint64_t *address) {
    const Array *array = array_find(request->session, handle);
    if (!array)
        return refuse_description(
            request, cudaErrorInvalidResourceHandle,
            "its resource is no CUDA array, or one that has been freed",
            "Check that resType names the member of `res` that is filled in.");
    *address = array->allocation->buffer->address;
    format->width = (uint32_t)array->shape.width;
    format->height = (uint32_t)array->rows;
    format->depth = (uint32_t)larger_of(array->shape.depth, 1);
    format->row_bytes = array->row_bytes;
    return read_channels(request, array->shape.bits, array->shape.kind, format);
}

static cudaError_t check_pitch(const Request *request, uint64_t pitch, uint64_t row_bytes) {
    if (pitch >= row_bytes && pitch % TEXTURE_PITCH_ALIGNMENT == 0 && pitch <= INT32_MAX)
        return cudaSuccess;
    Session *session = request->session;
    const char *fault = pitch < row_bytes ? say(session, "is less than a row's %" PRIu64, row_bytes)
                        : pitch > INT32_MAX
                            ? "is too large"
                            : say(session, "is no multiple of %d", TEXTURE_PITCH_ALIGNMENT);
    return refuse_description(
        request, cudaErrorInvalidValue,
        say(session, "the pitch of %s %s", say_bytes(session, pitch), fault),
        "Allocate the rows with cudaMallocPitch, and use the pitch that it returns, in bytes, for "
        "the copy and for the texture. The texture's width counts texels.");
}

static cudaError_t check_alignment(const Request *request, uint64_t address) {
    if (address % TEXTURE_ALIGNMENT == 0)
        return cudaSuccess;
    return refuse_description(
        request, cudaErrorInvalidValue,
        say(request->session, "its memory starts at an address that is no multiple of %d",
            TEXTURE_ALIGNMENT),
        "Let the texture start where a device allocation does, and add any offset to the "
        "coordinates.");
}

static cudaError_t read_memory(const Request *request, const struct cudaResourceDesc *resource,
                               TextureFormat *format, uint64_t *address) {
    format->is_linear_memory = resource->resType == cudaResourceTypeLinear;
    const struct cudaChannelFormatDesc *channels =
        format->is_linear_memory ? &resource->res.linear.desc : &resource->res.pitch2D.desc;
    cudaError_t error =
        read_channels(request, (int32_t[]){channels->x, channels->y, channels->z, channels->w},
                      (int)channels->f, format);
    if (error)
        return error;
    uint64_t element = (uint64_t)format->channels * (uint64_t)format->channel_bytes;
    uint64_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height,
             pitch = resource->res.pitch2D.pitchInBytes;
    *address = (uintptr_t)resource->res.pitch2D.devPtr;
    bool is_valid = width <= MAX_TEXTURE_WIDTH && height <= MAX_TEXTURE_HEIGHT;
    if (format->is_linear_memory) {
        *address = (uintptr_t)resource->res.linear.devPtr;
        width = resource->res.linear.sizeInBytes / element, height = 1, pitch = width * element;
        is_valid = width <= MAX_LINEAR_TEXTURE_WIDTH;
    }
    format->width = (uint32_t)width, format->height = (uint32_t)height, format->depth = 1;
    format->row_bytes = pitch;
    if (!is_valid || !width || !height)
        return refuse_description(
            request, cudaErrorInvalidValue,
            say(request->session, "no texture has %" PRIu64 " x %" PRIu64 " texels", width, height),
            "sizeInBytes counts bytes, and width and height count texels. cudaDeviceProp has "
            "their limits.");
    error = format->is_linear_memory ? cudaSuccess : check_pitch(request, pitch, width * element);
    return error ? error : check_alignment(request, *address);
}

static cudaError_t read_sampling(const Request *request, const struct cudaTextureDesc *texture,
                                 TextureFormat *format) {
    format->linear_filter = texture->filterMode == cudaFilterModeLinear;
    format->normalized_coordinates = texture->normalizedCoords;
    bool is_float = format->kind == TEXEL_FLOAT,
         is_normalized = texture->readMode == cudaReadModeNormalizedFloat;
    format->read_as_normalized_float = is_normalized && !is_float;
    memcpy(format->border_color, texture->borderColor, sizeof format->border_color);
    for (int i = 0; i < 3; i++)
        format->address_mode[i] = (TextureAddressMode)(texture->addressMode[i] & 3);
    if (texture->sRGB && format->channel_bytes == 1 && format->read_as_normalized_float)
        report_unsupported(request->session, request->site, "sRGB textures");
    if (is_normalized && format->channel_bytes == 4)
        return refuse_description(request, cudaErrorInvalidNormSetting,
                                  "cudaReadModeNormalizedFloat is not for channels of 32 bits",
                                  "Use cudaReadModeElementType.");
    if (format->linear_filter && !is_float && !is_normalized)
        return refuse_description(request, cudaErrorInvalidFilterSetting,
                                  "cudaFilterModeLinear cannot give integers",
                                  "Use cudaFilterModePoint, or float texels, or read 8- and 16-bit "
                                  "ones with cudaReadModeNormalizedFloat.");
    return cudaSuccess;
}

static void destroy_texture(Session *session, void *value) {
    Texture *texture = value;
    sim_texture_free(session->device, texture->handle);
    free(texture);
}

static cudaError_t create_texture(Request *request) {
    Session *session = request->session;
    Texture texture = {0};
    memcpy(&texture.description, request->payload, sizeof texture.description);
    const struct cudaResourceDesc *resource = &texture.description.resource;
    bool is_surface = request->arguments[0];
    TextureFormat format = {0};
    uint64_t address = 0;
    cudaError_t error;
    if (resource->resType == cudaResourceTypeArray)
        error = read_array(request, (uintptr_t)resource->res.array.array, &format, &address);
    else if (!is_surface && (resource->resType == cudaResourceTypeLinear ||
                             resource->resType == cudaResourceTypePitch2D))
        error = read_memory(request, resource, &format, &address);
    else
        error =
            refuse_description(request, cudaErrorInvalidValue, "it cannot use this resType",
                               "A surface needs a CUDA array. A texture may also be over linear "
                               "or pitched memory.");
    if (!error && !is_surface)
        error = read_sampling(request, &texture.description.texture, &format);
    if (error)
        return error;
    request->results[0] = texture.handle = sim_texture_new(session->device, address, &format);
    if (!texture.handle)
        return refuse_description(request, cudaErrorInvalidValue,
                                  "its texels do not all lie in one live device allocation",
                                  "Check devPtr, and compare the texture's size with the "
                                  "allocation's.");
    Object object = {OBJECT_TEXTURE, memcpy(xmalloc(sizeof texture), &texture, sizeof texture),
                     destroy_texture};
    *map_slot(&session->textures, texture.handle) = object_add(session, object);
    return cudaSuccess;
}

cudaError_t serve_texture_create(Request *request) {
    cudaError_t error = create_texture(request);
    if (error)
        request->session->failed_texture = request->site;
    return error;
}

static uint64_t texture_object(const Request *request) {
    const uint64_t *handle = map_find(&request->session->textures, request->arguments[0]);
    return handle ? *handle : 0;
}

cudaError_t serve_texture_info(Request *request) {
    const Texture *texture = object_find(request->session, OBJECT_TEXTURE, texture_object(request));
    if (!texture)
        return cudaErrorInvalidValue;
    link_write(request->session, request->arguments[1], &texture->description,
               sizeof texture->description);
    return cudaSuccess;
}

cudaError_t serve_texture_destroy(Request *request) {
    bool existed = object_destroy(request->session, OBJECT_TEXTURE, texture_object(request));
    return existed || !request->arguments[0] ? cudaSuccess : cudaErrorInvalidValue;
}
