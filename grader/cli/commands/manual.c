// Prints the part of docs/commands.md that is made from the commands' own help.
#include "cli/commands.h"
#include "cli/grading.h"
#include "show/writers/terminal.h"

#include <string.h>

static void append_escaped(Text *out, const char *text, const char *special) {
    for (; *text; text++) {
        text_append(out, strchr(special, *text) ? "\\" : "");
        text_append_bytes(out, text, 1);
    }
}

static void append_option(Text *out, const Option *option) {
    char *term = option_term(option);
    text_append(out, "| `");
    append_escaped(out, term, "|");
    text_append(out, "` | ");
    append_escaped(out, option->help, "|<*");
    text_append(out, " |\n");
    free(term);
}

static void append_command(Text *out, const Command *command) {
    char *usage = command_usage(command);
    text_printf(out, "\n### %s\n\n```\n%s\n```\n\n", command->name, usage);
    Text words = {0};
    append_escaped(&words, command->description ? command->description : command->summary, "<*");
    terminal_append_wrapped(out, &(Terminal){.width = 100}, 0, text_string(&words));
    if (command->options)
        text_append(out, "\n| Option | Meaning |\n|---|---|\n");
    for (const Option *option = command->options; option && option->name; option++)
        append_option(out, option);
    free(usage), text_free(&words);
}

static int run(const Arguments *arguments) {
    (void)arguments;
    Text out = {0};
    text_append(&out, "\n| Command | Job |\n|---|---|\n");
    for (const Command *const *command = all_commands; *command; command++)
        if (!(*command)->is_hidden)
            text_printf(&out, "| [%s](#%s) | %s |\n", (*command)->name, (*command)->name,
                        (*command)->summary);
    for (const Command *const *command = all_commands; *command; command++)
        if (!(*command)->is_hidden)
            append_command(&out, *command);
    print_and_free(&out);
    return EXIT_PASSED;
}

const Command command_manual = {
    .name = "manual",
    .summary = "print every command's help as Markdown",
    .is_hidden = true,
    .run = run,
};
