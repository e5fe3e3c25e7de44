#include "alu/texture.h"

#include "alu/formats.h"

enum {
    FRACTION_BITS = 8, // of a filter's weights
    WEIGHT_ONE = 1 << FRACTION_BITS,
    CUBE_FACES = 6,
    OUTSIDE = -1,
};

// Where one coordinate falls: between two texels, each perhaps OUTSIDE.
typedef struct {
    int64_t index[2];
    int weight; // of the second, in 256ths
} Span;

typedef struct {
    const TextureFormat *format;
    const uint8_t *texels;
    Span spans[3]; // x, y, and the slice, layer or face
} Sample;

// ---- Addressing ----

static int64_t clamp_index(int64_t index, int64_t size) {
    return index < 0 ? 0 : index >= size ? size - 1 : index;
}

static int64_t positive_remainder(int64_t value, int64_t divisor) {
    return (value % divisor + divisor) % divisor;
}

static int64_t address_texel(int64_t index, int64_t size, TextureAddressMode mode) {
    if (index >= 0 && index < size)
        return index;
    switch (mode) {
    case TEXTURE_WRAP:
        return positive_remainder(index, size);
    case TEXTURE_MIRROR:
        index = positive_remainder(index, 2 * size);
        return index < size ? index : 2 * size - 1 - index;
    case TEXTURE_BORDER:
        return OUTSIDE;
    default:
        return clamp_index(index, size);
    }
}

// Wrapping and mirroring need normalized coordinates; without them they clamp.
static TextureAddressMode address_mode(const TextureFormat *format, int axis) {
    if (format->is_linear_memory)
        return TEXTURE_BORDER;
    TextureAddressMode mode = format->address_mode[axis];
    return format->normalized_coordinates || mode == TEXTURE_BORDER ? mode : TEXTURE_CLAMP;
}

static Span span_at(int64_t index) {
    return (Span){{index, index}, 0};
}

// `position` is in texels, whose centres lie at the halves.
static Span span_around(double position, uint32_t size, TextureAddressMode mode, bool filtered) {
    position = isnan(position) ? 0 : fmin(fmax(position, -0x1p40), 0x1p40);
    if (!filtered)
        return span_at(address_texel((int64_t)floor(position), size, mode));
    int64_t fixed = (int64_t)floor((position - 0.5) * WEIGHT_ONE + 0.5);
    int64_t first = fixed >> FRACTION_BITS;
    return (Span){{address_texel(first, size, mode), address_texel(first + 1, size, mode)},
                  (int)(fixed & (WEIGHT_ONE - 1))};
}

static bool is_filtered(const TextureFormat *format, const TextureRequest *request) {
    return request->gather_channel >= 0 || (format->linear_filter && !format->is_linear_memory);
}

static Span locate_on_axis(const TextureFormat *format, const TextureRequest *request, int axis,
                           uint32_t coordinate) {
    uint32_t size = axis == 0 ? format->width : axis == 1 ? format->height : format->depth;
    TextureAddressMode mode = address_mode(format, axis);
    if (request->integer_coordinates)
        return span_at(address_texel((int32_t)coordinate, size, mode));
    double position = f32_from_bits(coordinate);
    if (format->normalized_coordinates && !format->is_linear_memory)
        position *= size;
    return span_around(position, size, mode, is_filtered(format, request));
}

// The direction's largest component picks the face; the other two give the place on it.
static void locate_on_cube(Sample *sample, const TextureRequest *request, const uint32_t *direction,
                           uint32_t layer) {
    const TextureFormat *format = sample->format;
    double x = f32_from_bits(direction[0]), y = f32_from_bits(direction[1]),
           z = f32_from_bits(direction[2]);
    int axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x) ? 1 : 0;
    double major = axis == 0 ? x : axis == 1 ? y : z;
    int face = 2 * axis + (major < 0);
    const double places[CUBE_FACES][2] = {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}};
    for (int i = 0; i < 2; i++) {
        uint32_t size = i == 0 ? format->width : format->height;
        double position = (places[face][i] / fabs(major) + 1) / 2 * size;
        sample->spans[i] = span_around(position, size, TEXTURE_CLAMP, is_filtered(format, request));
    }
    int64_t layers = (format->depth + CUBE_FACES - 1) / CUBE_FACES;
    sample->spans[2] =
        span_at(clamp_index(clamp_index(layer, layers) * CUBE_FACES + face, format->depth));
}

static void locate(Sample *sample, const TextureRequest *request) {
    TextureGeometry geometry = request->geometry;
    bool is_layered =
        geometry == TEXTURE_A1D || geometry == TEXTURE_A2D || geometry == TEXTURE_ACUBE;
    uint32_t layer = is_layered ? request->coordinates[0] : 0;
    const uint32_t *coordinates = request->coordinates + is_layered;
    if (geometry == TEXTURE_CUBE || geometry == TEXTURE_ACUBE) {
        locate_on_cube(sample, request, coordinates, layer);
        return;
    }
    int axes = geometry == TEXTURE_3D                              ? 3
               : geometry == TEXTURE_2D || geometry == TEXTURE_A2D ? 2
                                                                   : 1;
    sample->spans[2] = span_at(clamp_index(layer, sample->format->depth));
    for (int axis = 0; axis < axes; axis++)
        sample->spans[axis] = locate_on_axis(sample->format, request, axis, coordinates[axis]);
}

// ---- Texels ----

static bool gives_floats(const TextureFormat *format) {
    return format->kind == TEXEL_FLOAT ||
           (format->read_as_normalized_float && format->channel_bytes < 4);
}

// A stored channel as the 32 bits that a fetch returns.
static uint32_t decode_channel(const TextureFormat *format, uint32_t stored) {
    if (format->channel_bytes == 4)
        return stored;
    if (format->kind == TEXEL_FLOAT)
        return f32_bits((float)f16_value((uint16_t)stored));
    bool is_signed = format->kind == TEXEL_SIGNED;
    AluType type = format->channel_bytes == 1 ? (is_signed ? ALU_S8 : ALU_U8)
                                              : (is_signed ? ALU_S16 : ALU_U16);
    int32_t value = (int32_t)type_extend(type, stored);
    if (!format->read_as_normalized_float)
        return (uint32_t)value;
    return f32_bits(fmaxf((float)value / (float)type_saturate(type, INT32_MAX), -1));
}

// Bit i of `corner` chooses the second texel on axis i.
static uint32_t read_corner(const Sample *sample, int corner, int channel) {
    const TextureFormat *format = sample->format;
    int64_t x = sample->spans[0].index[corner & 1], y = sample->spans[1].index[corner >> 1 & 1],
            z = sample->spans[2].index[corner >> 2];
    if (channel >= format->channels)
        return 0;
    if (x == OUTSIDE || y == OUTSIDE || z == OUTSIDE)
        return format->is_linear_memory ? 0 : f32_bits(format->border_color[channel]);
    size_t offset = (size_t)(z * format->height + y) * format->row_bytes +
                    (size_t)(x * format->channels + channel) * format->channel_bytes;
    uint32_t stored = 0;
    memcpy(&stored, sample->texels + offset, format->channel_bytes);
    return decode_channel(format, stored);
}

// ---- Filtering ----

static uint32_t filter_channel(const Sample *sample, int channel) {
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            int second = sample->spans[axis].weight;
            weight *= (double)(corner >> axis & 1 ? second : WEIGHT_ONE - second) / WEIGHT_ONE;
        }
        if (weight > 0)
            sum += weight * f32_from_bits(read_corner(sample, corner, channel));
    }
    return isnan(sum) ? F32_NAN : f32_bits((float)sum);
}

void texture_fetch(const TextureFormat *format, const uint8_t *texels,
                   const TextureRequest *request, uint32_t result[4]) {
    // Anticlockwise from the lower left, with y growing downwards.
    static const int gathered_corners[4] = {2, 3, 1, 0};
    Sample sample = {.format = format, .texels = texels};
    locate(&sample, request);
    bool blends =
        is_filtered(format, request) && gives_floats(format) && !request->integer_coordinates;
    for (int i = 0; i < 4; i++) {
        if (request->gather_channel >= 0)
            result[i] = read_corner(&sample, gathered_corners[i], request->gather_channel);
        else if (blends && i < format->channels)
            result[i] = filter_channel(&sample, i);
        else
            result[i] = read_corner(&sample, 0, i);
    }
}
