// Parsing a command's arguments.
#pragma once

#include "base/text.h"
#include "cli/command.h"

typedef enum { ARGUMENTS_PARSED, ARGUMENTS_ASK_FOR_HELP, ARGUMENTS_WRONG } ArgumentsStatus;

// `words` follow the command's name. Free the result whatever the status.
ArgumentsStatus arguments_parse(const Command *command, int count, char *const *words,
                                Arguments *arguments, Text *error);
void arguments_free(Arguments *arguments);

// Reads 1000, 1,000, 1_000 or 2^20.
bool number_parse(const char *text, uint64_t *number);
