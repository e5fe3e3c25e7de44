// The arithmetic is fixed-point. Where NVIDIA does not document its widths and roundings, they are
// those that reproduce the conformance records.
#include "device/alu/texture.h"

#include "device/alu/formats.h"

enum {
    FRACTION_BITS = 8, // of a filter's weights
    WEIGHT_ONE = 1 << FRACTION_BITS,
    NORMALIZED_BITS = 21, // in a normalized coordinate's fraction; more for large textures
    GUARD_BITS = 4,       // that float texels keep below the last bit of the largest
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
    if (size < 1)
        return OUTSIDE;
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
    if (!filtered)
        return span_at(address_texel((int64_t)floor(position), size, mode));
    int64_t fixed = (int64_t)floor((position - 0.5) * WEIGHT_ONE + 0.5);
    bool is_at_edge = mode == TEXTURE_CLAMP && (fixed < 0 || fixed > (size - 1ll) * WEIGHT_ONE);
    int64_t first = fixed >> FRACTION_BITS;
    return (Span){{address_texel(first, size, mode), address_texel(first + 1, size, mode)},
                  is_at_edge ? 0 : (int)(fixed & (WEIGHT_ONE - 1))};
}

// A NaN counts as zero. The limit is even, like every float past it, which suits mirroring.
static double bounded(double coordinate) {
    return isnan(coordinate) ? 0 : fmin(fmax(coordinate, -0x1p28), 0x1p28);
}

static double coordinate_value(uint32_t bits) {
    return bounded(float_value(ALU_F32, float_flush(ALU_F32, bits)));
}

static double denormalized(double coordinate, uint32_t size) {
    double steps = power_of_two(NORMALIZED_BITS + (size > 1 << 13) + (size > 1 << 16));
    return floor(coordinate * steps) / steps * size;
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
    double position = coordinate_value(coordinate);
    if (format->normalized_coordinates && !format->is_linear_memory)
        position = denormalized(position, size);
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
        double position = denormalized(bounded((places[face][i] / fabs(major) + 1) / 2), size);
        sample->spans[i] =
            span_around(position, size, address_mode(format, i), is_filtered(format, request));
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
    // A row is sampled as an image at y = 0, where filtering blends in a border above it.
    if (geometry == TEXTURE_1D)
        sample->spans[1] = locate_on_axis(sample->format, request, 1, 0);
}

// ---- Texels ----

static bool gives_floats(const TextureFormat *format) {
    return format->kind == TEXEL_FLOAT ||
           (format->read_as_normalized_float && format->channel_bytes < 4);
}

static AluType integer_type(const TextureFormat *format) {
    bool is_signed = format->kind == TEXEL_SIGNED;
    return format->channel_bytes == 1 ? (is_signed ? ALU_S8 : ALU_U8)
                                      : (is_signed ? ALU_S16 : ALU_U16);
}

static uint32_t normalized(AluType type, int64_t value) {
    return f32_bits(fmaxf((float)value / (float)type_saturate(type, INT32_MAX), -1));
}

// A stored channel as the 32 bits that a fetch returns.
static uint32_t decode_channel(const TextureFormat *format, uint32_t stored) {
    if (format->channel_bytes == 4)
        return stored;
    if (format->kind == TEXEL_FLOAT)
        return f32_bits((float)f16_value((uint16_t)stored));
    int64_t value = (int64_t)type_extend(integer_type(format), stored);
    return gives_floats(format) ? normalized(integer_type(format), value) : (uint32_t)value;
}

// The border's colour as it would be stored. For plain integers, it is the float's own bits.
static uint32_t border_channel(const TextureFormat *format, int channel) {
    float color = format->is_linear_memory ? 0 : format->border_color[channel];
    if (format->channel_bytes == 4 || !gives_floats(format))
        return f32_bits(color);
    if (format->kind == TEXEL_FLOAT)
        return isnan(color) ? HALF_NAN : narrow_round(ALU_F16, color, ROUND_TO_ZERO);
    AluType type = integer_type(format);
    double steps = power_of_two(type_bits(type) + GUARD_BITS);
    double level = fmin(fmax(bounded(color), type_is_signed(type) ? -1 : 0), 1);
    return (uint32_t)lround(trunc(level * steps) / steps * (double)type_saturate(type, INT32_MAX));
}

// Bit i of `corner` chooses the second texel on axis i. False if that is outside the texture.
static bool corner_offset(const Sample *sample, int corner, size_t *offset) {
    const TextureFormat *format = sample->format;
    int64_t x = sample->spans[0].index[corner & 1], y = sample->spans[1].index[corner >> 1 & 1],
            z = sample->spans[2].index[corner >> 2];
    *offset = (size_t)(z * format->height + y) * format->row_bytes +
              (size_t)x * texture_texel_bytes(format);
    return x != OUTSIDE && y != OUTSIDE && z != OUTSIDE;
}

// The channel as it is stored.
static uint32_t read_corner(const Sample *sample, int corner, int channel) {
    const TextureFormat *format = sample->format;
    size_t offset;
    if (channel >= format->channels)
        return 0;
    if (!corner_offset(sample, corner, &offset))
        return border_channel(format, channel);
    uint32_t stored = 0;
    memcpy(&stored, sample->texels + offset + (size_t)channel * format->channel_bytes,
           format->channel_bytes);
    return stored;
}

// ---- Filtering ----

static int64_t weighted(int64_t value, int weight) {
    return (value * weight + WEIGHT_ONE / 2) >> FRACTION_BITS;
}

// The corners' weights are whole 256ths too: one is split by z, then by x, then by y.
static void weigh_corners(const Sample *sample, int weights[8]) {
    int x = sample->spans[0].weight, y = sample->spans[1].weight, z = sample->spans[2].weight;
    for (int first = 0; first < 8; first += 4) {
        int slice = first ? z : WEIGHT_ONE - z, right = weighted(slice, x), left = slice - right;
        weights[first] = weighted(left, WEIGHT_ONE - y);
        weights[first + 2] = left - weights[first];
        weights[first + 3] = weighted(right, y);
        weights[first + 1] = right - weights[first + 3];
    }
}

// Integers are blended to 16 bits, whatever their own width.
static uint32_t blend_integers(const Sample *sample, const int weights[8], int channel) {
    AluType type = integer_type(sample->format);
    int64_t sum = 0;
    for (int corner = 0; corner < 8; corner++)
        if (weights[corner])
            sum +=
                weights[corner] * (int64_t)type_extend(type, read_corner(sample, corner, channel));
    if (type == ALU_U8)
        return normalized(ALU_U16, weighted(sum, 0xffff / 0xff));
    if (type == ALU_S8) // nearly sum * 128 / 127
        return normalized(ALU_S16, sum + ((sum + (sum >> 12) * 16 + 64) >> 7));
    return normalized(type, weighted(sum, 1));
}

// Of the largest value, as a double stores it.
static int largest_exponent(const double *values, int count) {
    int largest = 1023 - 200; // below any texel's
    for (int i = 0; i < count; i++) {
        int exponent = (int)(f64_bits(values[i]) >> 52 & 0x7ff);
        largest = exponent > largest && isfinite(values[i]) ? exponent : largest;
    }
    return largest;
}

// The power of two that brings numbers with this exponent to whole ones of `bits` bits.
static double scale_to_bits(int exponent, int bits) {
    return power_of_two(bits + 1022 - exponent);
}

// A slice's texels are cut to the grid of its largest. The two slices' sums then meet on a grid
// that moves in steps of four bits.
static double weighted_sum(const double values[8], const int weights[8], int bits) {
    double total = 0, total_scale = scale_to_bits(largest_exponent(values, 8) | 3, bits + 3);
    for (int first = 0; first < 8; first += 4) {
        double sum = 0, scale = scale_to_bits(largest_exponent(values + first, 4), bits);
        for (int i = first; i < first + 4; i++)
            sum += weights[i] * trunc(values[i] * scale);
        total += floor(sum / scale * total_scale);
    }
    return total / total_scale / WEIGHT_ONE;
}

static uint32_t blend_floats(const Sample *sample, const int weights[8], int channel) {
    bool is_half = sample->format->channel_bytes == 2;
    int precision = is_half ? 11 : 24;
    double values[8] = {0};
    for (int corner = 0; corner < 8; corner++) {
        uint32_t stored = weights[corner] ? read_corner(sample, corner, channel) : 0;
        values[corner] =
            is_half ? f16_value((uint16_t)stored) : f32_from_bits(float_flush(ALU_F32, stored));
    }
    double sum = weighted_sum(values, weights, precision + GUARD_BITS);
    if (!isnormal(sum))
        return isnan(sum) ? F32_NAN : f32_bits((float)sum);
    if (is_half)
        return decode_channel(sample->format, narrow_round(ALU_F16, sum, ROUND_NEAREST_AWAY));
    double scale = scale_to_bits(largest_exponent(&sum, 1), precision);
    return float_flush(ALU_F32, f32_bits((float)(round(sum * scale) / scale)));
}

static void filter(const Sample *sample, uint32_t result[4]) {
    int weights[8];
    weigh_corners(sample, weights);
    for (int i = 0; i < 4; i++)
        result[i] = i >= sample->format->channels         ? 0
                    : sample->format->kind == TEXEL_FLOAT ? blend_floats(sample, weights, i)
                                                          : blend_integers(sample, weights, i);
}

static bool blends(const TextureFormat *format, const TextureRequest *request) {
    return is_filtered(format, request) && gives_floats(format) && !request->integer_coordinates;
}

int texture_locate(const TextureFormat *format, const TextureRequest *request,
                   size_t offsets[TEXTURE_MOST_TEXELS]) {
    Sample sample = {.format = format};
    locate(&sample, request);
    int weights[TEXTURE_MOST_TEXELS] = {1}, count = 0;
    if (request->gather_channel >= 0)
        weights[1] = weights[2] = weights[3] = 1;
    else if (blends(format, request))
        weigh_corners(&sample, weights);
    for (int corner = 0; corner < TEXTURE_MOST_TEXELS; corner++)
        count += weights[corner] && corner_offset(&sample, corner, &offsets[count]);
    return count;
}

void texture_fetch(const TextureFormat *format, const uint8_t *texels,
                   const TextureRequest *request, uint32_t result[4]) {
    // Anticlockwise from the lower left, with y growing downwards.
    static const int gathered_corners[4] = {2, 3, 1, 0};
    Sample sample = {.format = format, .texels = texels};
    locate(&sample, request);
    if (request->gather_channel >= 0) {
        for (int i = 0; i < 4; i++)
            result[i] = decode_channel(
                format, read_corner(&sample, gathered_corners[i], request->gather_channel));
    } else if (blends(format, request)) {
        filter(&sample, result);
    } else {
        for (int i = 0; i < 4; i++)
            result[i] = decode_channel(format, read_corner(&sample, 0, i));
    }
}
