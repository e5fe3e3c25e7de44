#include "cli/studying.h"
#include "tools/student/hints.h"

static void append_chosen_step(Text *out, const Terminal *terminal, const Arguments *arguments,
                               const Lab *lab) {
    Hints hints = hints_of(lab);
    if (hints.problem.length)
        die("%s", hints.problem.data);
    if (!hints.steps.count)
        usage_error(arguments->command, "%s has no steps.", lab->id);
    hints_append_step(out, terminal, &hints,
                      arguments_number(arguments, "--step", 1, hints.steps.count, 1));
    hints_free(&hints);
}

static int run(const Arguments *arguments) {
    if (arguments->operands.count > 1)
        usage_error(arguments->command, "name at most one lab.");
    Workbench bench;
    studying_open(&bench, arguments);
    studying_add_chosen(&bench, arguments);
    Progress progress = studying_progress(&bench);
    const Verdict *standing = &progress.standings.items[progress_current(&progress)];
    if (standing->lab->problem)
        die("%s", standing->lab->problem);

    Terminal terminal = terminal_of(stdout);
    Text out = {0};
    terminal_append_inked(&out, &terminal, INK_DIM, "%s", path_shorten(standing->path));
    text_append(&out, "\n\n");
    if (arguments_value(arguments, "--step", NULL))
        append_chosen_step(&out, &terminal, arguments, standing->lab);
    else
        hints_append_next(&out, &terminal, standing);
    if (progress.note.length)
        terminal_append_wrapped(&out, &terminal, 0, progress.note.data);
    print_and_free(&out);
    progress_free(&progress);
    workbench_close(&bench);
    return EXIT_PASSED;
}

static const Option options[] = {
    {.name = "--step", .value = "N", .help = "show that step instead of the next hint"},
    OPTION_FILE,
    OPTION_SOLUTIONS,
    OPTION_LABS,
    {0},
};

const Command command_hint = {
    .name = "hint",
    .operands = "[LAB]",
    .summary = "give the next hint",
    .description = "Gives one hint for LAB, or for the lab that you are working on. If your file "
                   "has a new finding, the hint is about that. Asking again gives the lab's steps, "
                   "one at a time; none is the solution, and none costs points. Exits 0.",
    .options = options,
    .run = run,
};
