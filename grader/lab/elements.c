#include "lab/elements.h"

#include "base/random.h"
#include "device/alu/formats.h"
#include "host/runtime/session.h"

#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds any 64-bit integer");

enum { MOST_SHOWN_SCALARS = 8 };

const TypeTraits *type_traits(ArgumentType type) {
    static const TypeTraits traits[] = {
        [TYPE_INT8] = {"int8_t", 1, .is_signed = true},
        [TYPE_UINT8] = {"uint8_t", .bytes = 1},
        [TYPE_INT16] = {"int16_t", 2, .is_signed = true},
        [TYPE_UINT16] = {"uint16_t", .bytes = 2},
        [TYPE_INT32] = {"int", 4, .is_signed = true},
        [TYPE_UINT32] = {"uint32_t", .bytes = 4},
        [TYPE_INT64] = {"int64_t", 8, .is_signed = true},
        [TYPE_UINT64] = {"uint64_t", .bytes = 8},
        [TYPE_SIZE] = {"size_t", .bytes = 8},
        [TYPE_HALF] = {"half", 2, true, true, 5},
        [TYPE_BFLOAT16] = {"nv_bfloat16", 2, true, true, 4},
        [TYPE_FLOAT] = {"float", 4, true, true, 7},
        [TYPE_DOUBLE] = {"double", 8, true, true, 16},
    };
    return &traits[type];
}

CheckHalf check_to_half(double value) {
    return (CheckHalf){isnan(value) ? HALF_NAN : narrow_round(ALU_F16, value, ROUND_NEAREST_EVEN)};
}

CheckBfloat16 check_to_bfloat16(double value) {
    return (CheckBfloat16){isnan(value) ? HALF_NAN
                                        : narrow_round(ALU_BF16, value, ROUND_NEAREST_EVEN)};
}

float check_from_half(CheckHalf value) {
    return (float)float_value(ALU_F16, value.bits);
}

float check_from_bfloat16(CheckBfloat16 value) {
    return (float)float_value(ALU_BF16, value.bits);
}

// ---- Scalars ----

static Scalar start_of(const CheckField *field) {
    return (Scalar){.type = field->type, .offset = field->offset, .field = field};
}

Scalar scalar_first(const Argument *argument) {
    return argument->type == TYPE_STRUCT ? start_of(argument->layout->fields)
                                         : (Scalar){.type = argument->type};
}

Scalar scalar_next(const Argument *argument, Scalar scalar) {
    const CheckField *field = scalar.field;
    scalar.offset += type_traits(scalar.type)->bytes;
    if (field && scalar.offset < field->offset + field->bytes)
        return scalar;
    if (field && ++field < argument->layout->fields + CHECK_MAX_FIELDS && field->name)
        return start_of(field);
    return (Scalar){.is_past_last = true};
}

static void write_bits(Scalar scalar, void *element, uint64_t bits) {
    memcpy((char *)element + scalar.offset, &bits, type_traits(scalar.type)->bytes);
}

long double scalar_read(Scalar scalar, const void *element) {
    const TypeTraits *traits = type_traits(scalar.type);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)element + scalar.offset, traits->bytes);
    if (traits->is_real)
        return float_value(scalar.type == TYPE_FLOAT    ? ALU_F32
                           : scalar.type == TYPE_DOUBLE ? ALU_F64
                           : scalar.type == TYPE_HALF   ? ALU_F16
                                                        : ALU_BF16,
                           bits);
    int spare = 64 - 8 * (int)traits->bytes;
    return traits->is_signed ? (long double)((int64_t)(bits << spare) >> spare) : (long double)bits;
}

void scalar_write(Scalar scalar, void *element, long double value) {
    write_bits(scalar, element,
               scalar.type == TYPE_FLOAT      ? f32_bits((float)value)
               : scalar.type == TYPE_DOUBLE   ? f64_bits((double)value)
               : scalar.type == TYPE_HALF     ? check_to_half((double)value).bits
               : scalar.type == TYPE_BFLOAT16 ? check_to_bfloat16((double)value).bits
               : value < 0                    ? (uint64_t)(int64_t)value
                                              : (uint64_t)value);
}

char *scalar_format(Scalar scalar, long double value) {
    const TypeTraits *traits = type_traits(scalar.type);
    return xformat("%.*Lg",
                   traits->is_real          ? traits->digits
                   : value == truncl(value) ? 20
                                            : 10,
                   value);
}

// ---- Arrays ----

size_t call_argument_count(const Call *call) {
    size_t count = 0;
    while (count < CHECK_MAX_ARGUMENTS && call->arguments[count].name)
        count++;
    return count;
}

// The released types of number reach the lab's functions unrounded.
void *argument_make_number(Argument *number) {
    size_t bytes = argument_element_bytes(number);
    void *value = xmalloc(bytes);
    if (number->values)
        memcpy(value, number->values, bytes);
    else
        scalar_write(scalar_first(number), value, number->number);
    if (number->values || number->type > TYPE_BYTE)
        number->number = (double)argument_value(number, value, 0);
    return value;
}

size_t argument_element_bytes(const Argument *argument) {
    return argument->type == TYPE_STRUCT ? argument->layout->size
                                         : type_traits(argument->type)->bytes;
}

size_t argument_bytes(const Argument *array) {
    return argument_elements(array) * argument_element_bytes(array);
}

long double argument_value(const Argument *array, const void *values, size_t index) {
    return scalar_read(scalar_first(array), argument_element(array, values, index));
}

// A double has too few bits to reach every integer of such a range.
static long double draw_wide(const Argument *range, uint64_t bits) {
    long double top = range->type == TYPE_INT64 ? INT64_MAX : UINT64_MAX;
    long double least = floorl(range->least), most = fminl(range->most, top);
    uint64_t count = (uint64_t)(most - least) + 1, offset = random_next(&bits);
    return least + (count ? offset % count : offset);
}

// A seed must go on giving the values that it has always given.
static void draw(const Argument *range, char *at, size_t stride, size_t count, uint64_t state) {
    const TypeTraits *traits = type_traits(range->type);
    double span = range->most - range->least + !traits->is_real;
    bool is_wide = range->type == TYPE_INT64 || range->type == TYPE_UINT64;
    for (size_t i = 0; i < count; i++, at += stride) {
        uint64_t bits = random_next(&state);
        double value = range->least + span * (double)(int64_t)(bits >> 11) * 0x1p-53;
        value = range->step ? round(value / range->step) * range->step : value;
        double sign = 1 - 2 * (int)(bits & (range->any_sign && traits->is_signed));
        if (range->type == TYPE_FLOAT)
            memcpy(at, &(float){(float)(sign * value)}, sizeof(float));
        else if (range->type == TYPE_INT)
            memcpy(at, &(int){(int)(sign * floor(value))}, sizeof(int));
        else if (range->type == TYPE_BYTE)
            *at = (char)(int)value;
        else
            scalar_write((Scalar){.type = range->type}, at,
                         sign * (traits->is_real ? value
                                 : is_wide       ? draw_wide(range, bits)
                                                 : floor(value)));
    }
}

void argument_fill_randomly(const Argument *array, void *values, size_t count, uint64_t *random) {
    size_t size = argument_element_bytes(array);
    if (array->type == TYPE_STRUCT)
        memset(values, 0, count * size);
    FOR_EACH_SCALAR (scalar, array) {
        Argument range = *array;
        range.type = scalar.type;
        if (scalar.field && (scalar.field->least || scalar.field->most)) {
            range.least = scalar.field->least;
            range.most = scalar.field->most;
            range.any_sign = false;
        }
        draw(&range, (char *)values + scalar.offset, size, count, random_next(random));
    }
}

static uint64_t untouched_bits(ArgumentType type) {
    return type == TYPE_HALF || type == TYPE_BFLOAT16 ? 0x7fda : 0x7ff8c0da7fc0c0da;
}

void argument_fill_untouched(const Argument *result, void *values, size_t count) {
    size_t size = argument_element_bytes(result), total = count * size;
    memset(values, 0, size);
    FOR_EACH_SCALAR (scalar, result)
        write_bits(scalar, values, untouched_bits(scalar.type));
    for (size_t done = size; done < total; done *= 2)
        memcpy((char *)values + done, values, done < total - done ? done : total - done);
}

bool argument_is_unset(const Argument *result, const void *values, size_t index, Scalar scalar) {
    size_t at = index * argument_element_bytes(result) + scalar.offset;
    size_t size = type_traits(scalar.type)->bytes, length = size;
    size_t rest = argument_bytes(result) - at;
    if (size == 1)
        length = rest < 3 ? rest : 3;
    bool is_untouched = length > 1 && !argument_is_input(result), is_fresh = length > 1;
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = ((const uint8_t *)values)[at + i];
        is_untouched &= byte == (uint8_t)(untouched_bits(scalar.type) >> i % size * 8);
        is_fresh &= byte == (uint8_t)(SESSION_UNSET_PATTERN >> (at + i) % 4 * 8);
    }
    return is_untouched || is_fresh;
}

// ---- In words ----

static void append_field(Text *text, Scalar scalar) {
    size_t size = type_traits(scalar.type)->bytes;
    text_append(text, scalar.field->name);
    if (scalar.field->bytes > size)
        text_printf(text, "[%zu]", (scalar.offset - scalar.field->offset) / size);
}

char *argument_describe_scalar(const Argument *array, size_t index, Scalar scalar) {
    Text text = {0};
    text_printf(&text, array->role == ROLE_RETURNED ? "%s" : "%s[%zu]", array->name, index);
    if (scalar.field) {
        text_append(&text, array->role == ROLE_RETURNED ? "'s field " : ".");
        append_field(&text, scalar);
    }
    if (array->is_matrix)
        text_printf(&text, " (row %zu, column %zu)", index / array->columns,
                    index % array->columns);
    return text_take(&text);
}

char *argument_describe_element(const Argument *array, size_t index) {
    return argument_describe_scalar(array, index, (Scalar){0});
}

char *argument_format_element(const Argument *argument, const void *element) {
    if (argument->type != TYPE_STRUCT)
        return scalar_format(scalar_first(argument), argument_value(argument, element, 0));
    Text text = {0};
    size_t shown = 0;
    FOR_EACH_SCALAR (scalar, argument) {
        if (shown++ >= MOST_SHOWN_SCALARS)
            continue;
        char *value = scalar_format(scalar, scalar_read(scalar, element));
        text_append(&text, text.length ? ", " : "{");
        append_field(&text, scalar);
        text_printf(&text, " = %s", value);
        free(value);
    }
    text_append(&text, shown > MOST_SHOWN_SCALARS ? ", ...}" : "}");
    return text_take(&text);
}

char *arguments_describe(const Argument *arguments, size_t count) {
    Text label = {0};
    for (const Argument *number = arguments; number < arguments + count; number++) {
        if (number->role != ROLE_NUMBER || number->type == TYPE_STRUCT)
            continue;
        bool is_real = type_traits(number->type)->is_real;
        char *value = number->values && !is_real ? argument_format_element(number, number->values)
                                                 : xformat(is_real ? "%g" : "%.0f", number->number);
        text_printf(&label, "%s%s = %s", label.length ? ", " : "", number->name, value);
        free(value);
    }
    return text_take(&label);
}
