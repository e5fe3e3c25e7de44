#include "base/source.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static SourceStatus status;

// The clean text, or the error.
static const char *clean_bytes(const char *bytes, size_t length) {
    static Text result;
    text_free(&result);
    status = source_clean("a.cu", bytes, length, &result, &result);
    return text_string(&result);
}
#define CLEAN(literal) clean_bytes(literal, sizeof(literal) - 1)

Test(source, keeps_line_numbers_whatever_the_line_ends) {
    cr_expect_str_eq(CLEAN("a\r\n\r\nb\r\n"), "a\n\nb\n");
    cr_expect_str_eq(CLEAN("a\r\rb"), "a\n\nb");
    cr_expect_str_eq(CLEAN("a\n\r\nb\rc"), "a\n\nb\nc");
}

Test(source, reads_utf8_and_latin1_alike) {
    cr_expect_str_eq(CLEAN("\xef\xbb\xbf// é"), "// é");
    cr_expect_str_eq(CLEAN("// \xe9 \x93q\x94 é"), "// é “q” é");
}

Test(source, reads_wide_encodings_with_or_without_a_mark) {
    cr_expect_str_eq(CLEAN("\xff\xfex\0\r\0\n\0\xe9\0"), "x\né");
    cr_expect_str_eq(CLEAN("\xfe\xff\0x\0\r\0\n\0\xe9"), "x\né");
    cr_expect_str_eq(CLEAN("x\0y\0\x2d\x4e"), "xy中");
    cr_expect_str_eq(CLEAN("\0x\0y\xd8\x3d\xde\x00"), "xy😀");
    cr_expect_str_eq(CLEAN("\xff\xfe\0\0x\0\0\0"), "x");
    cr_expect_str_eq(CLEAN("\0\0\0x\0\0\0y"), "xy");
}

Test(source, drops_padding_at_the_end) {
    cr_expect_str_eq(CLEAN("int value;\n\x1a"), "int value;\n");
    cr_expect_str_eq(CLEAN("int value;\n\0\0\0"), "int value;\n");
    cr_expect_str_eq(CLEAN("int x;\n\0"), "int x;\n");
    cr_expect_str_eq(CLEAN("\xff\xfex\0\n\0\x1a"), "x\n");
    cr_expect_str_eq(clean_bytes((char[4096]){"int \xe9;\n"}, 4096), "int é;\n");
    cr_expect_str_eq(CLEAN(""), "");
    cr_expect_eq(status, SOURCE_OK);
}

Test(source, says_what_was_handed_in_instead) {
    cr_expect(strstr(CLEAN("PK\3\4 more"), "a.cu is a zip archive"));
    cr_expect(strstr(CLEAN("{\\rtf1 int x;}"), "rich text"));
    cr_expect(strstr(CLEAN("some text\0and more text"), "binary data"));
    cr_expect(strstr(CLEAN("\0\0\0\0\0\0\0\0"), "binary data"));
    cr_expect_eq(status, SOURCE_REJECTED);
}

Test(source, has_a_size_limit) {
    char *spaces = memset(xmalloc(SOURCE_MAX_BYTES + 1), ' ', SOURCE_MAX_BYTES + 1);
    cr_expect_eq(strlen(clean_bytes(spaces, SOURCE_MAX_BYTES)), SOURCE_MAX_BYTES);
    cr_expect(strstr(clean_bytes(spaces, SOURCE_MAX_BYTES + 1), "larger than 1 MiB"));
    free(spaces);
}

Test(source, reads_only_ordinary_files) {
    Text text = {0}, error = {0};
    cr_expect_eq(source_read("/dev/zero", &text, &error), SOURCE_UNREADABLE);
    cr_expect_eq(source_read("/", &text, &error), SOURCE_UNREADABLE);
    cr_expect_eq(source_read("/no/such.cu", &text, &error), SOURCE_UNREADABLE);
    cr_expect(strstr(error.data, "is a folder") && strstr(error.data, "No such file"));
    text_free(&error);
}

Test(source, finds_a_line) {
    size_t length = 0;
    cr_expect_str_eq(source_line("a\nbc\nd", 2, &length), "bc\nd");
    cr_expect_eq(length, 2);
    cr_expect_null(source_line("a\n", 2, &length));
}
