// Parsing a command's arguments.
#pragma once

#include "base/text.h"
#include "cli/command.h"
#include "host/predict/card.h"

typedef enum { ARGUMENTS_PARSED, ARGUMENTS_ASK_FOR_HELP, ARGUMENTS_WRONG } ArgumentsStatus;

// The option that `word` spells, or NULL. `attached` gets a value that is in the same word, or
// NULL.
const Option *option_find(const Option *options, const char *word, const char **attached);
// For a command that is_unparsed: if the operand at `at` is one of these options, and that has two
// dashes in its long form, adds it and its value to `taken`, and leaves `at` on the last of them.
bool option_take(const Option *options, const Arguments *arguments, size_t *at, WordList *taken);

// `words` follow the command's name. Free the result whatever the status.
ArgumentsStatus arguments_parse(const Command *command, const WordList *words, Arguments *arguments,
                                Text *error);
// The same, but wrong usage ends the program. Returns false if it printed the help instead.
bool arguments_read(const Command *command, const WordList *words, Arguments *arguments);
void arguments_free(Arguments *arguments);

// Reads 1000, 1,000, 1_000 or 2^20.
bool number_parse(const char *text, uint64_t *number);

#define PREDICT_OPTION                                                                             \
    {                                                                                              \
        .name = "--predict", .value = "CARD",                                                      \
        .help = "predict times for h100, h200 or a card's file"                                    \
    }
#define PREDICT_OR_MEASURE                                                                         \
    "--predict is for the simulator, and --device gpu measures times. Leave one out."
// Reads that option. False if it is not given; a card that cannot be read is wrong usage.
bool arguments_card(const Arguments *arguments, Card *card);
