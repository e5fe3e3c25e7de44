#include "base/encoding.h"

#include "base/utf8.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>

// The confidence in UTF-16 that one stray NUL gives ICU.
enum { MERE_CHANCE = 20 };

// Only the Unicode answers count. The others are statistics, and a file may have one accent in all.
static const char *detect_unicode(const char *bytes, size_t length) {
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, bytes, (int32_t)length, &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    const char *encoding = NULL;
    for (int32_t i = 0; i < count && !encoding; i++)
        if (starts_with(ucsdet_getName(matches[i], &status), "UTF-") &&
            ucsdet_getConfidence(matches[i], &status) > MERE_CHANCE)
            encoding = ucsdet_getName(matches[i], &status); // a constant
    ucsdet_close(detector);
    return encoding ? encoding : "UTF-8";
}

const char *encoding_of_file(const void *bytes, size_t length) {
    // The NULs that some editors pad a file with would pass for UTF-32. Three may be its own.
    size_t end = length;
    while (end && !((const char *)bytes)[end - 1])
        end--;
    return utf8_is_text(bytes, end) ? "UTF-8"
                                    : detect_unicode(bytes, end + 3 < length ? end + 3 : length);
}

const char *encoding_of_name(const char *name) {
    return utf8_is_text(name, strlen(name)) ? "UTF-8" : "IBM437";
}

static UConverter *open_converter(const char *encoding) {
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(encoding, &status);
    if (!converter)
        die("ICU cannot convert %s: %s", encoding, u_errorName(status));
    return converter;
}

static void read_stray_bytes(const void *context, UConverterToUnicodeArgs *arguments,
                             const char *bytes, int32_t length, UConverterCallbackReason reason,
                             UErrorCode *status) {
    (void)context;
    if (reason > UCNV_IRREGULAR)
        return;
    *status = U_ZERO_ERROR;
    UChar characters[U8_MAX_LENGTH + 1];
    UConverter *western = open_converter("windows-1252");
    length = ucnv_toUChars(western, characters, COUNT_OF(characters), bytes, length, status);
    ucnv_close(western);
    ucnv_cbToUWriteUChars(arguments, characters, length, 0, status);
}

void encoding_decode(const char *encoding, const void *bytes, size_t length, Text *text,
                     ByteOffsets *offsets) {
    if (!offsets && equal(encoding, "UTF-8") && utf8_is_text(bytes, length)) {
        text_append_bytes(text, bytes, length); // nearly every file, and quicker by far
        return;
    }
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = open_converter(encoding);
    length -= length % (size_t)ucnv_getMinCharSize(converter); // a Ctrl-Z after UTF-16, say
    if (equal(encoding, "UTF-8"))
        ucnv_setToUCallBack(converter, read_stray_bytes, NULL, NULL, NULL, &status);
    for (const char *start = bytes, *at = start, *next = start;; at = next) {
        UChar32 character = ucnv_getNextUChar(converter, &next, start + length, &status);
        if (U_FAILURE(status))
            break; // at the end
        utf8_append(text, (uint32_t)character);
        while (offsets && offsets->count < text->length)
            LIST_PUSH(offsets, (uint32_t)(at - start));
    }
    if (offsets)
        LIST_PUSH(offsets, (uint32_t)length);
    ucnv_close(converter);
}

void encoding_encode(const char *encoding, const char *text, Text *bytes) {
    UErrorCode status = U_ZERO_ERROR;
    size_t room = sizeof(UChar32) * (strlen(text) + 1);
    char *encoded = xmalloc(room);
    int32_t length = ucnv_convert(encoding, "UTF-8", encoded, (int32_t)room, text, -1, &status);
    text_append_bytes(bytes, encoded, (size_t)length);
    free(encoded);
}
