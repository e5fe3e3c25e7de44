#include "base/utf8.h"

#include <utf8proc.h>

uint32_t utf8_next(const char **cursor, const char *end) {
    if ((unsigned char)**cursor < 0x80)
        return (unsigned char)*(*cursor)++;
    utf8proc_int32_t character;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)*cursor, end - *cursor, &character);
    *cursor += length > 0 ? length : 1;
    return length > 0 ? (uint32_t)character : UTF8_INVALID;
}

bool utf8_is_text(const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;) {
        uint32_t character = utf8_next(&bytes, end);
        if (character == UTF8_INVALID || character == 0)
            return false;
    }
    return true;
}

void utf8_append(Text *text, uint32_t character) {
    utf8proc_uint8_t bytes[4];
    text_append_bytes(text, bytes, (size_t)utf8proc_encode_char((int32_t)character, bytes));
}

void utf8_append_mended(Text *text, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;) {
        uint32_t character = utf8_next(&bytes, end);
        utf8_append(text, character == UTF8_INVALID || character == 0 ? 0xfffd : character);
    }
}
