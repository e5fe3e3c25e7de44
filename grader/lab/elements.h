// The elements of an argument, whatever their type: their sizes, values and names.
#pragma once

#include "base/text.h"
#include "grade/check.h"

typedef struct {
    const char *name; // in C
    size_t bytes;
    bool is_real, is_signed;
    int digits; // that a real one is shown with
} TypeTraits;

// For any type but TYPE_STRUCT.
const TypeTraits *type_traits(ArgumentType type);

// One number in an element: the element itself, a struct's field, or a part of a field's array.
typedef struct {
    ArgumentType type;
    size_t offset;           // in the element
    const CheckField *field; // NULL outside a struct
    bool is_past_last;
} Scalar;

Scalar scalar_first(const Argument *argument);
Scalar scalar_next(const Argument *argument, Scalar scalar);
#define FOR_EACH_SCALAR(scalar, argument)                                                          \
    for (Scalar scalar = scalar_first(argument); !(scalar).is_past_last;                           \
         (scalar) = scalar_next(argument, scalar))

// A long double holds every value of every type exactly.
long double scalar_read(Scalar scalar, const void *element);
// Rounds to a real type, and wraps round in an integer one.
void scalar_write(Scalar scalar, void *element, long double value);
// The caller frees it.
char *scalar_format(Scalar scalar, long double value);

static inline size_t argument_elements(const Argument *array) {
    return array->rows * array->columns;
}

static inline bool argument_is_input(const Argument *argument) {
    return argument->role == ROLE_INPUT || argument->role == ROLE_INPUT_AND_RESULT;
}

static inline bool argument_is_result(const Argument *argument) {
    return argument->role != ROLE_NUMBER && argument->role != ROLE_INPUT;
}

// With a returned value, if it has one.
size_t call_argument_count(const Call *call);
// A number's `values`, which the caller frees. It also brings the member `number` into line.
void *argument_make_number(Argument *number);
size_t argument_element_bytes(const Argument *argument);
// 0 for a number.
size_t argument_bytes(const Argument *array);

// `values` are the argument's own, or a result's.
static inline const void *argument_element(const Argument *array, const void *values,
                                           size_t index) {
    return (const char *)values + index * argument_element_bytes(array);
}

// Of a struct, its first field.
long double argument_value(const Argument *array, const void *values, size_t index);

void argument_fill_randomly(const Argument *array, void *values, size_t count, uint64_t *random);
// What a result holds before the call, so that elements which nothing wrote can be told: NaNs, or
// unlikely integers.
void argument_fill_untouched(const Argument *result, void *values, size_t count);
// Whether a result still holds that there, or what the simulator's unset memory reads as. A single
// byte is too little to tell by, so its neighbours must agree.
bool argument_is_unset(const Argument *result, const void *values, size_t index, Scalar scalar);

// The caller frees these.
// The numbers among them, but for structs: "n = 33".
char *arguments_describe(const Argument *arguments, size_t count);
// "c[5]", or "c[5] (row 1, column 2)".
char *argument_describe_element(const Argument *array, size_t index);
// The same with a struct's field: "bodies[5].position[1]".
char *argument_describe_scalar(const Argument *array, size_t index, Scalar scalar);
// "1.5", or "{x = 1.5, id = 7}".
char *argument_format_element(const Argument *argument, const void *element);
