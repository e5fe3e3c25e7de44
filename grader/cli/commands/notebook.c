#include "tools/student/notebook.h"
#include "cli/studying.h"

static int run(const Arguments *arguments) {
    Workbench bench;
    studying_open(&bench, arguments);
    Text out = {0}, error = {0};
    if (!notebook_append(&out, &bench.toolchain, &bench.labs,
                         arguments_value(arguments, "--repository", ""), &error))
        die("%s", text_string(&error));
    print_and_free(&out);
    workbench_close(&bench);
    return EXIT_PASSED;
}

static const Option options[] = {
    {.name = "--repository", .value = "URL", .help = "the git address that the notebook clones"},
    OPTION_LABS,
    {0},
};

const Command command_notebook = {
    .name = "notebook",
    .operands = "[LAB...]",
    .summary = "print the labs as a notebook for Colab",
    .description = "Prints a Jupyter notebook with a cell to edit and a cell to grade for each "
                   "lab. It holds the starters, never your own work.",
    .options = options,
    .run = run,
};
