// The table of commands, and the help made from it.
#pragma once

#include "cli/command.h"

// In alphabetical order, ending with NULL.
extern const Command *const all_commands[];

// NULL if there is none.
const Command *command_find(const char *name);
void help_print_overview(void);
void help_print_command(const Command *command);
