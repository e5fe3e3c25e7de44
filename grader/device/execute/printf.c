// A kernel's printf. The format is untrusted, so each conversion is rebuilt from checked parts
// before the host's printf sees it.
#include "device/execute/builtins.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_TEXT_BYTES = 1 << 16, MAX_FIELD_WIDTH = 4096, MAX_ARGUMENTS = 32 };

typedef struct {
    const Caller *caller;
    uint64_t next; // arguments are packed, each aligned to its size
    int count;
} Arguments;

typedef struct {
    char flags[8];
    int width, precision; // a negative precision is none
    int shorts;
    bool is_long;
    char type;
} Conversion;

static uint64_t take(Arguments *arguments, uint32_t bytes) {
    arguments->count++;
    if (!arguments->next) // the format asks for arguments, but the call has none
        return 0;
    uint64_t address = (arguments->next + bytes - 1) & -(uint64_t)bytes;
    arguments->next = address + bytes;
    return caller_read(arguments->caller, address, bytes);
}

// number = "*" | {digit}
static int parse_number(const char **at, Arguments *arguments) {
    long number = 0;
    if (**at == '*') {
        ++*at;
        number = (int32_t)take(arguments, 4);
    } else if (isdigit((unsigned char)**at)) {
        number = strtol(*at, (char **)at, 10);
    }
    return number > MAX_FIELD_WIDTH    ? MAX_FIELD_WIDTH
           : number < -MAX_FIELD_WIDTH ? -MAX_FIELD_WIDTH
                                       : (int)number;
}

// conversion = {flag} number ["." {digit}] {"h" | "l"} type
// As on a GPU, "%zu" and "%.*f" are none, and are printed as they stand.
static Conversion parse_conversion(const char **at, Arguments *arguments) {
    Conversion conversion = {.precision = -1};
    for (; **at && strchr("-+ #0", **at); ++*at)
        if (!strchr(conversion.flags, **at))
            conversion.flags[strlen(conversion.flags)] = **at;
    conversion.width = parse_number(at, arguments);
    if (**at == '.') {
        ++*at;
        conversion.precision = **at == '*' ? 0 : parse_number(at, arguments);
    }
    for (; **at && strchr("hl", **at); ++*at) {
        conversion.shorts += **at == 'h';
        conversion.is_long |= **at != 'h';
    }
    conversion.type = **at;
    *at += **at != '\0';
    return conversion;
}

static long long take_integer(Arguments *arguments, const Conversion *conversion) {
    uint64_t value = take(arguments, conversion->is_long ? 8 : 4);
    int unused_bits = conversion->is_long      ? 0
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

int printf_format(const Caller *caller, uint64_t format, uint64_t first_argument, Text *output) {
    if (!format)
        return -1;
    Text text = {0};
    caller_read_string(caller, format, MAX_TEXT_BYTES, &text);
    Arguments arguments = {caller, first_argument, 0};
    for (const char *at = text.data; *at;) {
        const char *start = at;
        if (*at++ == '%' && arguments.count < MAX_ARGUMENTS) {
            Conversion conversion = parse_conversion(&at, &arguments);
            if (append_conversion(output, &conversion, &arguments))
                continue;
        }
        at += strcspn(at, "%");
        text_append_bytes(output, start, at - start);
    }
    text_free(&text);
    return arguments.count;
}
