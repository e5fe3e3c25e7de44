#include "base/encoding.h"

#include <criterion/criterion.h>
#include <string.h>

static void expect_offsets(const char *bytes, size_t length, const char *wanted,
                           const uint32_t *places) {
    Text text = {0};
    ByteOffsets offsets = {0};
    encoding_decode(encoding_of_file(bytes, length), bytes, length, &text, &offsets);
    cr_assert_str_eq(text.data, wanted);
    cr_assert_eq(offsets.count, text.length + 1);
    cr_expect_arr_eq(offsets.items, places, offsets.count * sizeof *places);
    text_free(&text);
    LIST_FREE(&offsets);
}

Test(encoding, tells_where_each_byte_came_from) {
    expect_offsets("a\xe9,é", 5, "aé,é", (uint32_t[]){0, 1, 1, 2, 3, 3, 5});
    expect_offsets("\xfe\xff\0a\0,", 6, "\ufeffa,", (uint32_t[]){0, 0, 0, 2, 4, 6});
}

// These two stray bytes begin like a character of UTF-8.
Test(encoding, keeps_the_delimiter_after_stray_bytes) {
    expect_offsets("\xe9\x92,", 3, "é’,", (uint32_t[]){0, 0, 2, 2, 2, 2, 3});
    expect_offsets("\xe9\x92", 2, "é’", (uint32_t[]){0, 0, 2, 2, 2, 2});
}

Test(encoding, reads_names_in_zips) {
    const char *name = "Zo\x89 M\x81ller";
    Text text = {0};
    encoding_decode(encoding_of_name(name), name, strlen(name), &text, NULL);
    cr_expect_str_eq(text.data, "Zoë Müller");
    cr_expect_str_eq(encoding_of_name(text.data), "UTF-8");
    text_free(&text);
}

Test(encoding, writes_without_a_byte_order_mark) {
    Text bytes = {0};
    encoding_encode("UTF-16BE", "7,5", &bytes);
    cr_assert_eq(bytes.length, 6);
    cr_expect_arr_eq(bytes.data, ((char[]){0, '7', 0, ',', 0, '5'}), 6);
    text_free(&bytes);
}
