#include "base/utf8.h"

uint32_t utf8_next(const char **cursor, const char *end) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || end - *cursor < more)
        return UTF8_INVALID;
    uint32_t character = bytes[0] & (0x3f >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_INVALID;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
    if (character < least[more] || character > 0x10ffff || is_surrogate)
        return UTF8_INVALID;
    *cursor += more;
    return character;
}

void utf8_append_mended(Text *text, const char *bytes, size_t length) {
    for (const char *end = bytes + length; bytes < end;) {
        const char *start = bytes;
        uint32_t character = utf8_next(&bytes, end);
        if (character == UTF8_INVALID || character == 0)
            text_append(text, "\xef\xbf\xbd");
        else
            text_append_bytes(text, start, (size_t)(bytes - start));
    }
}
