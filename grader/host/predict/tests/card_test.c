#include "host/predict/card.h"

#include "base/alloc.h"

#include <criterion/criterion.h>
#include <string.h>

static json_t *stock_file(void) {
    json_t *file =
        json_load_file(CUDALAB_SOURCE_DIR "/grader/host/predict/cards/h200.json", 0, NULL);
    cr_assert(file);
    return file;
}

// With a NULL `value`, the key is left out.
static void expect_refusal(const char *key, json_t *value, const char *cause) {
    json_t *file = stock_file();
    if (value)
        json_object_set_new(file, key, value);
    else
        json_object_del(file, key);
    Text error = {0};
    cr_expect(!card_parse("t4.json", json_dumps(file, 0), &(Card){0}, &error), "%s", key);
    cr_expect(starts_with(text_string(&error), "t4.json ") && strstr(error.data, cause), "%s",
              text_string(&error));
}

Test(card, the_stock_cards_load_under_either_case) {
    Card card;
    cr_assert(card_load("h200", &card, &(Text){0}) && card_load("H200", &card, &(Text){0}));
    cr_expect_str_eq(card.name, "NVIDIA H200");
    cr_expect_eq(card_architecture(&card), 90);
    cr_expect_eq(card.limits.multiprocessors, 132);
    cr_expect_float_eq(card_peaks(&card).operations_per_second[MATH_FP32], 67e12, 0.05 * 67e12);
    cr_assert(card_load("h100", &card, &(Text){0}));
    cr_expect_str_eq(card.name, "NVIDIA H100 80GB HBM3");
}

Test(card, a_wrong_file_is_refused_with_the_cause) {
    expect_refusal("version", json_integer(2), "has version 2");
    expect_refusal("version", NULL, "is not a card's file");
    expect_refusal("name", json_string("T4\033[2J"), "one short line");
    expect_refusal("clock_ghz", NULL, "lacks \"clock_ghz\"");
    expect_refusal("clock_ghz", json_integer(0), "needs a number from 0.0001");
    expect_refusal("clock_ghz", json_string("1.5"), "without quotes");
    expect_refusal("clock_hgz", json_real(1.5), "Did you mean \"clock_ghz\"?");
    expect_refusal("multiprocessors", json_real(40.5), "a whole number from 1 to 4096");
    expect_refusal("major", json_integer(6), "from 7 to");
    expect_refusal("l2_keeps_none_bytes", json_integer(1), "needs more for");
}

Test(card, an_unknown_name_lists_the_known_ones) {
    Text error = {0};
    cr_expect(!card_load("a100", &(Card){0}, &error));
    cr_expect(strstr(error.data, "'a100'") && strstr(error.data, "h100, h200, or a file"), "%s",
              error.data);
}
