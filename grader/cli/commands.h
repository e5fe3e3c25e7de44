// The table of commands, and the help made from it.
#pragma once

#include "cli/command.h"

// In alphabetical order, ending with NULL.
extern const Command *const all_commands[];

// NULL if there is none.
const Command *command_find(const char *name);
// "cudalab grade [OPTIONS] [LAB...]" and "-j, --jobs N". The caller frees them.
char *command_usage(const Command *command);
char *option_term(const Option *option);

void help_print_overview(void);
void help_print_command(const Command *command);
