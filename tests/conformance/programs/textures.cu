// Texture and surface objects: formats, address modes, filtering and geometries.
#include "report.h"

#include <cmath>
#include <cuda_fp16.h>
#include <string>

enum { FETCHES = 512, MAX_BYTES = 8192 };
enum Geometry { LINEAR, PITCHED, D1, D2, D3, LAYERED_1, LAYERED_2, CUBE, LAYERED_CUBE, GATHER };

template <typename Texel>
__global__ void fetch(cudaTextureObject_t texture, Geometry geometry, const float4 *places,
                      Texel *texels) {
    int i = threadIdx.x;
    float4 p = places[i];
    int layer = i % 4; // one past the last too
    switch (geometry) {
    case LINEAR:
        texels[i] = tex1Dfetch<Texel>(texture, (int)floorf(p.x));
        break;
    case D1:
        texels[i] = tex1D<Texel>(texture, p.x);
        break;
    case PITCHED:
    case D2:
        texels[i] = tex2D<Texel>(texture, p.x, p.y);
        break;
    case D3:
        texels[i] = tex3D<Texel>(texture, p.x, p.y, p.z);
        break;
    case LAYERED_1:
        texels[i] = tex1DLayered<Texel>(texture, p.x, layer);
        break;
    case LAYERED_2:
        texels[i] = tex2DLayered<Texel>(texture, p.x, p.y, layer);
        break;
    case CUBE:
        texels[i] = texCubemap<Texel>(texture, p.x, p.y, p.z);
        break;
    case LAYERED_CUBE:
        texels[i] = texCubemapLayered<Texel>(texture, p.x, p.y, p.z, layer % 2);
        break;
    case GATHER:
        texels[i] = tex2Dgather<Texel>(texture, p.x, p.y, 1);
    }
}

struct Format {
    const char *name;
    cudaChannelFormatKind kind;
    int bits, channels;
    bool as_float; // read as normalized
    int spread;    // of the floats' exponents

    cudaChannelFormatDesc description() const {
        return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0,
                kind};
    }
};

const Format F32 = {"f32", cudaChannelFormatKindFloat, 32, 1},
             F32_SPREAD = {"spread-f32x2", cudaChannelFormatKindFloat, 32, 2, false, 12},
             F32X4 = {"f32x4", cudaChannelFormatKindFloat, 32, 4},
             F16X2 = {"f16x2", cudaChannelFormatKindFloat, 16, 2},
             U8X4 = {"u8x4", cudaChannelFormatKindUnsigned, 8, 4},
             S16X2 = {"s16x2", cudaChannelFormatKindSigned, 16, 2},
             S32 = {"s32", cudaChannelFormatKindSigned, 32, 1},
             UNORM8X4 = {"unorm8x4", cudaChannelFormatKindUnsigned, 8, 4, true},
             SNORM8 = {"snorm8", cudaChannelFormatKindSigned, 8, 1, true},
             UNORM16 = {"unorm16", cudaChannelFormatKindUnsigned, 16, 1, true},
             SNORM16X2 = {"snorm16x2", cudaChannelFormatKindSigned, 16, 2, true};

struct Sampler {
    cudaTextureAddressMode mode;
    bool normalized, filtered;
};

static double fraction(uint64_t seed) {
    return (mix(seed) >> 11) * 0x1p-53;
}

static void make_texels(const Format &format, uint8_t *bytes) {
    for (int i = 0; i < MAX_BYTES / (format.bits / 8); i++) {
        float value = ldexp(200 * fraction(i) - 100, -(int)(mix(i) % (format.spread + 1)));
        uint32_t bits = format.kind != cudaChannelFormatKindFloat ? (uint32_t)mix(i)
                        : format.bits == 32                       ? bits_as<uint32_t>(value)
                                            : bits_as<uint16_t>(__float2half(value));
        memcpy(bytes + i * format.bits / 8, &bits, format.bits / 8);
    }
}

// A quarter lie on the edges and centres of texels. Half lie inside; the rest reach far outside.
static float make_coordinate(int fetch, int axis, int size, bool normalized) {
    double unit = fraction(3 * fetch + axis + 10000);
    double place = fetch % 2 ? unit * size : (5 * unit - 2) * size;
    if (fetch < FETCHES / 4)
        place = floor(2 * place) / 2;
    return normalized ? place / size : place;
}

static cudaExtent extent_of(Geometry geometry) {
    const cudaExtent extents[] = {{50, 0, 0}, {7, 5, 0}, {7, 0, 0}, {7, 5, 0},  {7, 5, 3},
                                  {7, 0, 3},  {7, 5, 3}, {4, 4, 6}, {4, 4, 12}, {7, 5, 0}};
    return extents[geometry];
}

static cudaArray_t make_array(Geometry geometry, const Format &format, uint8_t *bytes) {
    bool is_layered = geometry == LAYERED_1 || geometry == LAYERED_2 || geometry == LAYERED_CUBE;
    unsigned flags = (is_layered ? cudaArrayLayered : 0) |
                     (geometry == CUBE || geometry == LAYERED_CUBE ? cudaArrayCubemap : 0) |
                     (geometry == GATHER ? cudaArrayTextureGather : cudaArraySurfaceLoadStore);
    cudaChannelFormatDesc description = format.description();
    cudaExtent extent = extent_of(geometry);
    cudaMemcpy3DParms copy = {};
    CHECK(cudaMalloc3DArray(&copy.dstArray, &description, extent, flags));
    copy.extent = {extent.width, extent.height ? extent.height : 1,
                   extent.depth ? extent.depth : 1};
    copy.srcPtr = {bytes, extent.width * format.channels * format.bits / 8, extent.width,
                   copy.extent.height};
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    return copy.dstArray;
}

static cudaResourceDesc make_resource(Geometry geometry, const Format &format, uint8_t *on_host,
                                      uint8_t *on_device) {
    cudaResourceDesc resource = {};
    cudaExtent extent = extent_of(geometry);
    if (geometry == LINEAR) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {on_device, format.description(),
                               extent.width * format.channels * format.bits / 8};
    } else if (geometry == PITCHED) {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {on_device, format.description(), extent.width, extent.height, 512};
    } else {
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = make_array(geometry, format, on_host);
    }
    return resource;
}

static cudaTextureObject_t make_texture(const cudaResourceDesc &resource, const Format &format,
                                        Sampler sampler) {
    cudaTextureDesc description = {};
    for (int axis = 0; axis < 3; axis++)
        description.addressMode[axis] = sampler.mode;
    description.normalizedCoords = sampler.normalized;
    description.filterMode = sampler.filtered ? cudaFilterModeLinear : cudaFilterModePoint;
    description.readMode = format.as_float ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    for (int channel = 0; channel < 4; channel++)
        description.borderColor[channel] = 0.3f + 0.4f * channel;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    return texture;
}

static std::string name_of(Geometry geometry, const Format &format, Sampler sampler) {
    const char *geometries[] = {"linear",     "pitched",    "1d",   "2d",           "3d",
                                "layered-1d", "layered-2d", "cube", "layered-cube", "gather"};
    const char *modes[] = {" wrap", " clamp", " mirror", " border"};
    return std::string(geometries[geometry]) + " " + format.name + modes[sampler.mode] +
           (sampler.normalized ? " normalized" : "") + (sampler.filtered ? " filtered" : " point");
}

static void test_texture(Geometry geometry, const Format &format, Sampler sampler) {
    uint8_t bytes[MAX_BYTES];
    make_texels(format, bytes);
    DeviceArray<uint8_t> memory(MAX_BYTES, bytes);
    cudaResourceDesc resource = make_resource(geometry, format, bytes, memory.data);
    cudaTextureObject_t texture = make_texture(resource, format, sampler);

    cudaExtent extent = extent_of(geometry);
    float4 places[FETCHES];
    for (int i = 0; i < FETCHES; i++)
        places[i] = {make_coordinate(i, 0, extent.width, sampler.normalized),
                     make_coordinate(i, 1, 5, sampler.normalized),
                     make_coordinate(i, 2, 3, sampler.normalized), 0};
    DeviceArray<float4> d_places(FETCHES, places);
    DeviceArray<uint32_t> results(4 * FETCHES);
    if (format.kind == cudaChannelFormatKindFloat || format.as_float)
        fetch<<<1, FETCHES>>>(texture, geometry, d_places.data, (float4 *)results.data);
    else if (format.kind == cudaChannelFormatKindSigned)
        fetch<<<1, FETCHES>>>(texture, geometry, d_places.data, (int4 *)results.data);
    else
        fetch<<<1, FETCHES>>>(texture, geometry, d_places.data, (uint4 *)results.data);
    results.report(name_of(geometry, format, sampler).c_str());

    CHECK(cudaDestroyTextureObject(texture));
    if (resource.resType == cudaResourceTypeArray)
        CHECK(cudaFreeArray(resource.res.array.array));
}

// ---- Surfaces, whose x counts bytes ----

template <typename Texel>
__global__ void write_surface(cudaSurfaceObject_t surface, Geometry geometry) {
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    uint64_t bits[2] = {mix(x + 10 * y + 100 * z), mix(x)};
    Texel texel;
    memcpy(&texel, bits, sizeof texel);
    if ((x + y + z) % 3 == 0)
        return;
    if (geometry == D1 && y + z == 0)
        surf1Dwrite(texel, surface, x * sizeof texel, cudaBoundaryModeZero);
    else if (geometry == D2 && z == 0)
        surf2Dwrite(texel, surface, x * sizeof texel, y, cudaBoundaryModeZero);
    else if (geometry == D3)
        surf3Dwrite(texel, surface, x * sizeof texel, y, z, cudaBoundaryModeZero);
    else if (geometry == LAYERED_2 && x < 7 && y < 5 && z < 3)
        surf2DLayeredwrite(texel, surface, x * sizeof texel, y, z);
}

template <typename Texel, cudaSurfaceBoundaryMode mode>
__device__ void read_texel(Results &out, cudaSurfaceObject_t surface, Geometry geometry) {
    int x = ((int)threadIdx.x - 1) * (int)sizeof(Texel), y = (int)threadIdx.y - 1, z = threadIdx.z;
    Texel texel = geometry == D1   ? surf1Dread<Texel>(surface, x, mode)
                  : geometry == D2 ? surf2Dread<Texel>(surface, x, y, mode)
                  : geometry == D3 ? surf3Dread<Texel>(surface, x, y, z, mode)
                                   : surf2DLayeredread<Texel>(surface, x, y, z % 3, mode);
    uint64_t bits[2] = {};
    memcpy(bits, &texel, sizeof texel);
    out << bits[0] << bits[1];
}

template <typename Texel>
__global__ void read_surface(cudaSurfaceObject_t surface, Geometry geometry, uint64_t *all) {
    Results out(all);
    read_texel<Texel, cudaBoundaryModeZero>(out, surface, geometry);
    read_texel<Texel, cudaBoundaryModeClamp>(out, surface, geometry);
}

template <typename Texel>
void test_surface(const char *name, Geometry geometry, const Format &format) {
    uint8_t bytes[MAX_BYTES];
    make_texels(format, bytes);
    cudaResourceDesc resource = make_resource(geometry, format, bytes, nullptr);
    cudaSurfaceObject_t surface;
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    dim3 block(9, 7, 4);
    DeviceArray<uint64_t> results(block.x * block.y * block.z * Results::PER_THREAD);
    write_surface<Texel><<<1, block>>>(surface, geometry);
    read_surface<Texel><<<1, block>>>(surface, geometry, results.data);
    results.report(name);
    CHECK(cudaDestroySurfaceObject(surface));
    CHECK(cudaFreeArray(resource.res.array.array));
}

int main(int argc, char **argv) {
    parse_arguments(argc, argv);
    const cudaTextureAddressMode WRAP = cudaAddressModeWrap, CLAMP = cudaAddressModeClamp,
                                 MIRROR = cudaAddressModeMirror, BORDER = cudaAddressModeBorder;
    for (Format format :
         {F32, F32X4, F16X2, U8X4, S16X2, S32, UNORM8X4, SNORM8, UNORM16, SNORM16X2}) {
        test_texture(LINEAR, format, {CLAMP, false, false});
        test_texture(D2, format, {BORDER, false, false});
        if (format.kind == cudaChannelFormatKindFloat || format.as_float)
            for (Geometry geometry : {D1, D2})
                test_texture(geometry, format, {CLAMP, false, true});
    }
    for (bool filtered : {false, true}) {
        for (Geometry geometry : {D1, D2, D3})
            for (cudaTextureAddressMode mode : {WRAP, CLAMP, MIRROR, BORDER})
                for (bool normalized : {false, true})
                    test_texture(geometry, F32, {mode, normalized, filtered});
        for (Geometry geometry : {PITCHED, LAYERED_1, LAYERED_2, CUBE, LAYERED_CUBE})
            test_texture(geometry, F32, {CLAMP, true, filtered});
        test_texture(GATHER, F32X4, {WRAP, true, filtered});
    }
    for (Geometry geometry : {LAYERED_1, LAYERED_2, CUBE})
        for (cudaTextureAddressMode mode : {WRAP, BORDER})
            test_texture(geometry, F32, {mode, true, true});
    for (Geometry geometry : {D1, D2, D3})
        test_texture(geometry, F32_SPREAD, {WRAP, true, true});
    test_texture(GATHER, U8X4, {CLAMP, false, false});

    test_surface<float>("surface 1d f32", D1, F32);
    test_surface<uchar4>("surface 2d u8x4", D2, U8X4);
    test_surface<float4>("surface 2d f32x4", D2, F32X4);
    test_surface<unsigned short>("surface 3d u16", D3, UNORM16);
    test_surface<float>("surface layered-2d f32", LAYERED_2, F32);
}
