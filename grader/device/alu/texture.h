// What the texture unit computes: addressing, filtering and format conversion.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The values of cudaTextureAddressMode and cudaChannelFormatKind.
typedef enum { TEXTURE_WRAP, TEXTURE_CLAMP, TEXTURE_MIRROR, TEXTURE_BORDER } TextureAddressMode;
typedef enum { TEXEL_SIGNED, TEXEL_UNSIGNED, TEXEL_FLOAT } TexelKind;

typedef struct {
    TexelKind kind;
    int channels, channel_bytes;
    // In texels, each at least 1. `depth` counts slices, layers, or cube faces (6 a layer).
    uint32_t width, height, depth;
    size_t row_bytes; // a slice is row_bytes * height
    TextureAddressMode address_mode[3];
    bool is_linear_memory; // cudaResourceTypeLinear: no filtering, zero outside
    bool linear_filter, normalized_coordinates, read_as_normalized_float;
    float border_color[4];
} TextureFormat;

typedef enum {
    TEXTURE_1D,
    TEXTURE_2D,
    TEXTURE_3D,
    TEXTURE_A1D,
    TEXTURE_A2D,
    TEXTURE_CUBE,
    TEXTURE_ACUBE,
} TextureGeometry;

typedef struct {
    TextureGeometry geometry;
    bool integer_coordinates;
    uint32_t coordinates[4]; // raw bits, in the instruction's order: the layer comes first
    int gather_channel;      // tld4's channel, or -1 for tex
} TextureRequest;

// `texels` holds row_bytes * height * depth bytes, less the last row's padding.
void texture_fetch(const TextureFormat *format, const uint8_t *texels,
                   const TextureRequest *request, uint32_t result[4]);

enum { TEXTURE_MOST_TEXELS = 8 };

static inline uint32_t texture_texel_bytes(const TextureFormat *format) {
    return (uint32_t)(format->channels * format->channel_bytes);
}

// The offsets of the texels that the fetch reads. Returns how many there are.
int texture_locate(const TextureFormat *format, const TextureRequest *request,
                   size_t offsets[TEXTURE_MOST_TEXELS]);
