#include "base/source.h"

#include "base/files.h"
#include "base/utf8.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { REPLACEMENT = 0xfffd, BYTE_ORDER_MARK = 0xfeff, END_OF_DOS_FILE = 0x1a };

typedef struct {
    const uint8_t *next, *end;
    int unit; // bytes in a code unit: 1, 2 or 4
    bool is_big_endian;
} Decoder;

static uint32_t next_unit(Decoder *decoder) {
    uint32_t value = 0;
    for (int i = 0; i < decoder->unit; i++)
        value |= (uint32_t)decoder->next[i]
                 << 8 * (decoder->is_big_endian ? decoder->unit - 1 - i : i);
    decoder->next += decoder->unit;
    return value;
}

static bool has_unit(const Decoder *decoder) {
    return decoder->end - decoder->next >= decoder->unit;
}

// Source code is mostly ASCII, so the right decoder finds more of it than the wrong ones.
static size_t bytes_of_ascii(Decoder decoder) {
    size_t characters = 0;
    while (has_unit(&decoder)) {
        uint32_t unit = next_unit(&decoder);
        characters += unit > 0 && unit < 0x80;
    }
    return characters > 1 ? characters * decoder.unit : 0;
}

static Decoder choose_decoder(const uint8_t *bytes, size_t length) {
    const Decoder wide[] = {{bytes, bytes + length, 4, false},
                            {bytes, bytes + length, 4, true},
                            {bytes, bytes + length, 2, false},
                            {bytes, bytes + length, 2, true}};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        Decoder trial = wide[i];
        if (has_unit(&trial) && next_unit(&trial) == BYTE_ORDER_MARK)
            return trial;
    }
    Decoder best = {bytes, bytes + length, 1, false};
    size_t most = length / 8;
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        size_t ascii = bytes_of_ascii(wide[i]);
        if (ascii > most)
            best = wide[i], most = ascii;
    }
    return best;
}

static uint32_t from_windows_1252(uint8_t byte) {
    static const uint16_t differences[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    return byte >= 0x80 && byte < 0xa0 ? differences[byte - 0x80] : byte;
}

// Bytes that are not UTF-8 are taken one by one, so a file that mixes both encodings reads well.
static uint32_t next_character(Decoder *decoder) {
    if (decoder->unit == 1) {
        uint8_t first = *decoder->next;
        const char *cursor = (const char *)decoder->next;
        uint32_t character = utf8_next(&cursor, (const char *)decoder->end);
        decoder->next = (const uint8_t *)cursor;
        return character == UTF8_INVALID ? from_windows_1252(first) : character;
    }
    uint32_t first = next_unit(decoder);
    Decoder ahead = *decoder;
    uint32_t second = has_unit(&ahead) ? next_unit(&ahead) : 0;
    if (first >> 10 == 0xd800 >> 10 && second >> 10 == 0xdc00 >> 10) {
        *decoder = ahead;
        return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
    }
    return first > 0x10ffff || first >> 11 == 0xd800 >> 11 ? REPLACEMENT : first;
}

static void append_character(Text *text, uint32_t character) {
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    uint8_t bytes[4] = {(uint8_t)(lead[more] | character >> 6 * more)};
    for (int i = 1; i <= more; i++)
        bytes[i] = 0x80 | (character >> 6 * (more - i) & 0x3f);
    text_append_bytes(text, bytes, (size_t)more + 1);
}

// What was handed in by mistake, by its first bytes.
static const char *other_format(const char *bytes, size_t length) {
    static const struct {
        const char *magic, *name;
    } formats[] = {{"PK\3\4", "a zip archive or a Word document"},
                   {"%PDF-", "a PDF document"},
                   {"{\\rtf", "a rich text (RTF) document"},
                   {"\177ELF", "a compiled program"},
                   {"\x1f\x8b", "a gzip archive"},
                   {"\x89PNG", "a picture"},
                   {"\xff\xd8\xff", "a picture"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (length >= strlen(formats[i].magic) &&
            !memcmp(bytes, formats[i].magic, strlen(formats[i].magic)))
            return formats[i].name;
    return NULL;
}

// Returns false for binary data. Some editors pad the end of a file with NUL or Ctrl-Z.
static bool decode(Decoder decoder, Text *clean) {
    size_t controls = 0, characters = 0;
    bool has_ended = false;
    for (uint32_t previous = 0, character; has_unit(&decoder); previous = character) {
        character = next_character(&decoder);
        if (character == 0 || character == END_OF_DOS_FILE) {
            has_ended |= character == 0;
            continue;
        }
        if (has_ended)
            return false;
        characters++;
        controls += character < ' ' && !strchr("\t\n\v\f\r\33", (int)character);
        if (character != BYTE_ORDER_MARK && !(character == '\n' && previous == '\r'))
            append_character(clean, character == '\r' ? '\n' : character);
    }
    return controls <= characters / 20 && !(has_ended && characters == 0);
}

static SourceStatus reject_size(const char *name, Text *error) {
    text_printf(error, "%s is larger than %d MiB, the limit for a source file.", name,
                SOURCE_MAX_BYTES >> 20);
    return SOURCE_REJECTED;
}

SourceStatus source_clean(const char *name, const void *bytes, size_t length, Text *clean,
                          Text *error) {
    if (length > SOURCE_MAX_BYTES)
        return reject_size(name, error);
    const char *format = other_format(bytes, length);
    Text decoded = {0};
    bool is_text = !format && (length == 0 || decode(choose_decoder(bytes, length), &decoded));
    if (is_text)
        text_append(clean, text_string(&decoded));
    else
        text_printf(error, "%s is %s, not source code. Save the program as plain text.", name,
                    format ? format : "binary data");
    text_free(&decoded);
    return is_text ? SOURCE_OK : SOURCE_REJECTED;
}

SourceStatus source_read(const char *path, Text *clean, Text *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        text_printf(error, "%s is %s.", path,
                    S_ISDIR(status.st_mode) ? "a folder, not a file" : "not an ordinary file");
        return SOURCE_UNREADABLE;
    }
    Text raw = {0};
    SourceStatus result = SOURCE_UNREADABLE;
    if (file_read(path, SOURCE_MAX_BYTES, &raw))
        result = source_clean(path_name(path), text_string(&raw), raw.length, clean, error);
    else if (errno == EFBIG)
        result = reject_size(path_name(path), error);
    else
        text_printf(error, "Cannot read %s: %s.", path, strerror(errno));
    text_free(&raw);
    return result;
}

const char *source_line(const char *clean, int line, size_t *length) {
    for (; clean && line > 1; line--) {
        clean = strchr(clean, '\n');
        clean = clean ? clean + 1 : NULL;
    }
    if (!clean || !*clean || line < 1)
        return NULL;
    *length = strcspn(clean, "\n");
    return clean;
}
