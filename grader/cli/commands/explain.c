#include "show/explain/explain.h"

#include "cli/command.h"

static FindingId id_named(const Arguments *arguments) {
    Text typed = {0};
    LIST_FOR_EACH (word, &arguments->operands)
        text_printf(&typed, "%s%s", typed.length ? " " : "", *word);
    FindingId id;
    const char *nearest;
    if (explain_find(text_string(&typed), &id, &nearest)) {
        text_free(&typed);
        return id;
    }
    if (nearest)
        usage_error(arguments->command, "there is no finding '%s'. Did you mean '%s'?",
                    text_string(&typed), nearest);
    usage_error(arguments->command, "there is no finding '%s'. 'cudalab explain' lists them all.",
                text_string(&typed));
}

static int run(const Arguments *arguments) {
    Terminal terminal = terminal_of(stdout);
    Text out = {0};
    if (arguments->operands.count) {
        explain_append_page(&out, &terminal, id_named(arguments));
    } else {
        explain_append_list(&out, &terminal);
        text_append(&out, "\nFor a page with examples: cudalab explain ID\n");
    }
    fputs(text_string(&out), stdout);
    text_free(&out);
    return EXIT_PASSED;
}

const Command command_explain = {
    .name = "explain",
    .operands = "[ID]",
    .summary = "explain a kind of finding, with a wrong and a right example",
    .description = "Explains a kind of finding, with a wrong and a right example. ID is the name "
                   "that a report shows in brackets, such as out-of-bounds. Without one, lists "
                   "them all.",
    .run = run,
};
