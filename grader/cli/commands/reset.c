#include "base/source.h"
#include "cli/studying.h"
#include "tools/student/record.h"
#include "tools/student/starter.h"

#include <errno.h>
#include <string.h>

static Text new_text(const Workbench *bench, const Lab *lab, bool takes_solution) {
    Text text = {0}, error = {0};
    char *solution = lab_path(lab, true);
    if (takes_solution && source_read(solution, &text, &error) != SOURCE_OK)
        die("%s", text_string(&error));
    if (!takes_solution && !starter_find(&bench->toolchain, lab, &text))
        die("found no copy of the starter of %s, in git's history or elsewhere, so nothing was "
            "changed. Take %s from a fresh copy of the labs.",
            lab->id, lab->file);
    free(solution);
    return text;
}

static void forget_hints(const Lab *lab) {
    LabRecord record;
    Text ignored = {0};
    if (record_read(lab, &record, &ignored) && (record.steps_shown || *record.hinted_finding))
        record_write(lab, &(LabRecord){0});
    text_free(&ignored);
}

static void report(const char *path, const char *what, const char *kept) {
    Terminal terminal = terminal_of(stdout);
    Text words = {0}, out = {0};
    text_printf(&words, "%s is now the %s.", path_shorten(path), what);
    if (kept)
        text_printf(&words, "\nYour old file is %s", path_shorten(kept));
    terminal_append_wrapped(&out, &terminal, 0, words.data);
    print_and_free(&out);
    text_free(&words);
}

static int run(const Arguments *arguments) {
    if (arguments->operands.count != 1)
        usage_error(arguments->command, "name the one lab to reset.");
    Workbench bench;
    studying_open(&bench, arguments);
    const Lab *lab = bench.labs.items[0];
    if (lab->problem)
        die("%s", lab->problem);
    const char *file = arguments_value(arguments, "--file", NULL);
    char *path = file ? xstrdup(file) : lab_path(lab, false), *kept;
    if (studying_lacks_workspace(&bench, arguments) && starts_with(path, bench.toolchain.labs))
        die(NO_WORKSPACE);

    bool takes_solution = arguments_flag(arguments, "--solutions");
    Text text = new_text(&bench, lab, takes_solution);
    if (!replace_keeping_old(path, &text, &kept))
        die("cannot replace %s: %s. Nothing was changed.", path, strerror(errno));
    if (!file)
        forget_hints(lab);
    report(path, takes_solution ? "solution" : "starter", kept);
    free(path), free(kept), text_free(&text);
    workbench_close(&bench);
    return EXIT_PASSED;
}

static const Option options[] = {
    {.name = "--file", .value = "FILE", .help = "write this file instead of the lab's own"},
    {.name = "--solutions", .help = "take the solution instead of the starter"},
    OPTION_LABS,
    {0},
};

const Command command_reset = {
    .name = "reset",
    .operands = "LAB",
    .summary = "bring a lab's starter back, and keep your old file",
    .description = "Restores the lab's starter, and its hints begin again. Your file stays beside "
                   "it as FILE.old1, or .old2 and so on: nothing is ever overwritten.",
    .options = options,
    .run = run,
};
