#include "host/predict/card.h"

#include "base/files.h"
#include "base/source.h"
#include "base/suggest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { CARD_VERSION = 1, PASS_BYTES = 128 };

#define SMALLEST_NUMBER 1e-4
#define LARGEST_NUMBER 1e10

static const struct {
    const char *name, *text;
} stock_cards[] = {
#include "cards.def"
};

typedef struct {
    const char *key;
    size_t offset;
    double least, most;
    bool is_whole; // a uint32_t or an int, and not a double
} CardField;

#define LIMIT(name, least, most)                                                                   \
    { #name, offsetof(Card, limits.name), least, most, true }
#define NUMBER(name) {#name, offsetof(Card, name), SMALLEST_NUMBER, LARGEST_NUMBER, false},

static const CardField fields[] = {LIMIT(major, 7, 99),
                                   LIMIT(minor, 0, 9),
                                   LIMIT(multiprocessors, 1, 4096),
                                   LIMIT(threads_per_multiprocessor, 1024, 1 << 16),
                                   LIMIT(blocks_per_multiprocessor, 1, 1024),
                                   LIMIT(registers_per_multiprocessor, 1 << 15, 1 << 24),
                                   LIMIT(shared_bytes_per_multiprocessor, 48 << 10, 1 << 24),
                                   LIMIT(reserved_shared_bytes_per_block, 0, 1 << 14),
                                   CARD_NUMBERS(NUMBER)};

static bool refuse(Text *error, const char *source, const char *format, ...) PRINTF_LIKE(3);
static bool refuse(Text *error, const char *source, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = xvformat(format, arguments);
    va_end(arguments);
    text_printf(error, "%s %s", source, cause);
    free(cause);
    return false;
}

static bool has_known_keys(const char *source, json_t *document, Text *error) {
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value) {
        Suggestion suggestion = {.typed = key};
        bool is_known = equal(key, "version") || equal(key, "name");
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            is_known |= equal(key, fields[i].key);
            suggestion_offer(&suggestion, fields[i].key, fields[i].key);
        }
        if (!is_known && suggestion.best)
            return refuse(error, source, "has the unknown key \"%s\". Did you mean \"%s\"?", key,
                          suggestion.best);
        if (!is_known)
            return refuse(error, source, "has the unknown key \"%s\".", key);
    }
    return true;
}

static bool read_field(const char *source, json_t *document, const CardField *field, Card *card,
                       Text *error) {
    json_t *value = json_object_get(document, field->key);
    double number = json_number_value(value);
    if (!value)
        return refuse(error, source, "lacks \"%s\". 'cudalab calibrate' writes a whole file.",
                      field->key);
    if (!json_is_number(value) || number < field->least || number > field->most ||
        (field->is_whole && number != floor(number)))
        return refuse(error, source, "needs a %snumber from %.11g to %.11g for \"%s\"%s.",
                      field->is_whole ? "whole " : "", field->least, field->most, field->key,
                      json_is_string(value) ? ", without quotes" : "");
    if (field->is_whole)
        memcpy((char *)card + field->offset, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
    else
        memcpy((char *)card + field->offset, &number, sizeof number);
    return true;
}

static bool read_card(const char *source, json_t *document, Card *card, Text *error) {
    json_t *version = json_object_get(document, "version");
    const char *name = json_string_value(json_object_get(document, "name"));
    if (json_number_value(version) > CARD_VERSION)
        return refuse(error, source, "has version %g, and this cudalab reads %d. Upgrade cudalab.",
                      json_number_value(version), CARD_VERSION);
    if (json_number_value(version) != CARD_VERSION || !name || !*name)
        return refuse(error, source,
                      "is not a card's file: it needs \"version\": %d and a \"name\". 'cudalab "
                      "calibrate' writes one.",
                      CARD_VERSION);
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || at - name + 1 == sizeof card->name)
            return refuse(error, source, "needs one short line of text for \"name\".");
    *card = (Card){.limits = sim_limits[0]};
    snprintf(card->name, sizeof card->name, "%s", name);
    if (!has_known_keys(source, document, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!read_field(source, document, &fields[i], card, error))
            return false;
    if (card->l2_keeps_none_bytes <= card->l2_keeps_all_bytes)
        return refuse(error, source,
                      "needs more for \"l2_keeps_none_bytes\" than for \"l2_keeps_all_bytes\".");
    card->limits.shared_bytes_per_block_opt_in =
        card->limits.shared_bytes_per_multiprocessor - card->limits.reserved_shared_bytes_per_block;
    return true;
}

bool card_parse(const char *source, const char *text, Card *card, Text *error) {
    json_error_t syntax;
    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);
    bool is_read = document ? read_card(source, document, card, error)
                            : refuse(error, source, "is not valid JSON: line %d: %s.", syntax.line,
                                     syntax.text);
    json_decref(document);
    return is_read;
}

static bool refuse_name(const char *name, Text *error) {
    text_printf(error, "there is no card called '%s'. Name ", name);
    for (size_t i = 0; i < COUNT_OF(stock_cards); i++)
        text_printf(error, "%s, ", stock_cards[i].name);
    text_append(error, "or a file that 'cudalab calibrate' wrote on your card.");
    return false;
}

bool card_load(const char *source, Card *card, Text *error) {
    for (size_t i = 0; i < COUNT_OF(stock_cards); i++)
        if (strcasecmp(source, stock_cards[i].name) == 0)
            return card_parse(source, stock_cards[i].text, card, error);
    if (!strpbrk(source, "./") && !file_exists(source))
        return refuse_name(source, error);
    Text text = {0};
    bool is_read = source_read(source, &text, error) == SOURCE_OK &&
                   card_parse(source, text_string(&text), card, error);
    text_free(&text);
    return is_read;
}

CardPeaks card_peaks(const Card *card) {
    double cycles = card->clock_ghz * 1e9 * card->limits.multiprocessors;
    double on_chip = cycles * PASS_BYTES / card->shared_pass_cycles;
    return (CardPeaks){
        .bytes_per_second = {[LEVEL_SHARED] = on_chip,
                             [LEVEL_L1] = on_chip,
                             [LEVEL_L2] = card->l2_read_gb_per_s * 1e9,
                             [LEVEL_DRAM] =
                                 fmax(card->dram_read_gb_per_s, card->dram_write_gb_per_s) * 1e9},
        .operations_per_second = {[MATH_FP32] = 2 * cycles * card->fp32_per_cycle,
                                  [MATH_FP64] = 2 * cycles * card->fp64_per_cycle,
                                  [MATH_TENSOR] = 2 * cycles * card->tensor_per_cycle,
                                  [MATH_INTEGER] = cycles * (card->integer_per_cycle +
                                                             card->integer_multiply_per_cycle)}};
}
