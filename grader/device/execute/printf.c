// A kernel's printf. The format is untrusted, so each conversion is rebuilt from checked parts
// before the host's printf sees it.
#include "device/execute/builtins.h"
#include "device/memory/stacks.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_TEXT_BYTES = 1 << 16, MAX_FIELD_WIDTH = 4096 };

typedef struct {
    const Caller *caller;
    uint64_t next; // arguments are packed, each aligned to its size
    int count;
    bool fit; // the format; if not, that has been reported, and their reading is not checked
} Arguments;

static uint64_t take(Arguments *arguments, uint32_t bytes) {
    const Caller *caller = arguments->caller;
    arguments->count++;
    if (!arguments->next) // the format asks for arguments, but the call has none
        return 0;
    uint64_t address = (arguments->next + bytes - 1) & -(uint64_t)bytes, value = 0;
    arguments->next = address + bytes;
    if (arguments->fit)
        return caller_read(caller, address, bytes);
    uint32_t offset;
    for (uint32_t i = 0; i < bytes; i += 4)
        if (locals_locate(caller->warp, caller->lane, address + i, 4, &offset))
            locals_get(caller->warp->stacks, caller->lane, offset, 4, (uint8_t *)&value + i);
    return value;
}

static int bounded(long width) {
    return width > MAX_FIELD_WIDTH    ? MAX_FIELD_WIDTH
           : width < -MAX_FIELD_WIDTH ? -MAX_FIELD_WIDTH
                                      : (int)width;
}

// number = {digit}
static int parse_number(const char **at) {
    return isdigit((unsigned char)**at) ? bounded(strtol(*at, (char **)at, 10)) : 0;
}

// conversion = {flag} ("*" | number) ["." number] {"h" | "l"} type
// As on a GPU, "%zu" and "%.*f" are none, and are printed as they stand.
Conversion printf_parse_conversion(const char **at) {
    Conversion conversion = {.precision = -1};
    for (; **at && strchr("-+ #0", **at); ++*at)
        if (!strchr(conversion.flags, **at))
            conversion.flags[strlen(conversion.flags)] = **at;
    conversion.takes_width = **at == '*';
    *at += conversion.takes_width;
    conversion.width = conversion.takes_width ? 0 : parse_number(at);
    if (**at == '.') {
        ++*at;
        conversion.precision = parse_number(at);
    }
    bool is_long = false;
    for (; **at && strchr("hl", **at); ++*at) {
        conversion.shorts += **at == 'h';
        is_long |= **at != 'h';
    }
    char type = conversion.type = **at;
    if (!type)
        return conversion;
    ++*at;
    conversion.bytes = strchr("diouxX", type)       ? 4 + 4 * is_long
                       : strchr("fFeEgGaAps", type) ? 8
                       : type == 'c'                ? 4
                                                    : 0;
    return conversion;
}

static long long take_integer(Arguments *arguments, const Conversion *conversion) {
    uint64_t value = take(arguments, conversion->bytes);
    int unused_bits = conversion->bytes == 8   ? 0
                      : conversion->shorts > 1 ? 56
                      : conversion->shorts     ? 48
                                               : 32;
    bool is_signed = conversion->type == 'd' || conversion->type == 'i';
    value <<= unused_bits;
    return is_signed ? (int64_t)value >> unused_bits : (long long)(value >> unused_bits);
}

static void append_string(Text *output, const char *format, const Conversion *conversion,
                          Arguments *arguments) {
    uint64_t address = take(arguments, 8);
    Text string = {0};
    if (address)
        caller_read_string(arguments->caller, address,
                           conversion->precision < 0 ? MAX_TEXT_BYTES : conversion->precision,
                           &string);
    text_printf(output, format, conversion->width, conversion->precision,
                address ? string.data : "(null)");
    text_free(&string);
}

// False for a type that CUDA does not have.
static bool append_conversion(Text *output, const Conversion *conversion, Arguments *arguments) {
    char type = conversion->type, format[24];
    bool is_integer = type && strchr("diouxX", type);
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", type);
    int width = conversion->width, precision = conversion->precision;
    if (is_integer) {
        text_printf(output, format, width, precision, take_integer(arguments, conversion));
    } else if (type && strchr("fFeEgGaA", type)) {
        uint64_t bits = take(arguments, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        text_printf(output, format, width, precision, value);
    } else if (type == 'c') {
        text_printf(output, format, width, -1, (int)take(arguments, 4));
    } else if (type == 'p') {
        text_printf(output, format, width, -1, (void *)(uintptr_t)take(arguments, 8));
    } else if (type == 's') {
        append_string(output, format, conversion, arguments);
    } else if (type == '%') {
        text_append(output, "%");
    } else {
        return false;
    }
    return true;
}

// Calls share the place of their arguments, and a later one that passes too few must not find
// these.
static void forget_arguments(const Caller *caller, uint64_t address) {
    const PrintedValues *values = ((const FunctionCall *)caller->op->detail)->printed;
    uint32_t offset;
    for (size_t i = 0; values && i < values->count; i++)
        if (locals_locate(caller->warp, caller->lane, address + values->items[i].offset,
                          values->items[i].bytes, &offset))
            stacks_forget(caller->warp->stacks, caller->lane, offset, values->items[i].bytes);
}

int printf_format(const Caller *caller, uint64_t format, uint64_t first_argument, Text *output) {
    if (!format)
        return -1;
    Text text = {0};
    caller_read_string(caller, format, MAX_TEXT_BYTES, &text);
    Arguments arguments = {caller, first_argument, 0,
                           format_check(caller, text.data, first_argument)};
    for (const char *at = text.data; *at;) {
        const char *start = at;
        if (*at++ == '%' && arguments.count < PRINTF_MAX_ARGUMENTS) {
            Conversion conversion = printf_parse_conversion(&at);
            if (conversion.takes_width)
                conversion.width = bounded((int32_t)take(&arguments, 4));
            if (append_conversion(output, &conversion, &arguments))
                continue;
        }
        at += strcspn(at, "%");
        text_append_bytes(output, start, at - start);
    }
    text_free(&text);
    forget_arguments(caller, first_argument);
    return arguments.count;
}
