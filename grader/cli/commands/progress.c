#include "cli/studying.h"
#include "tools/student/progress_view.h"

static int run(const Arguments *arguments) {
    Workbench bench;
    studying_open(&bench, arguments);
    Terminal terminal = terminal_of(stdout);
    Text out = {0};
    if (studying_lacks_workspace(&bench, arguments)) {
        terminal_append_wrapped(&out, &terminal, 0, NO_WORKSPACE);
    } else {
        LIST_FOR_EACH (lab, &bench.labs)
            workbench_add(&bench, *lab, lab_path(*lab, false));
        Progress progress = studying_progress(&bench);
        progress_append_overview(&out, &terminal, &progress);
        progress_free(&progress);
    }
    print_and_free(&out);
    workbench_close(&bench);
    return EXIT_PASSED;
}

static const Option options[] = {OPTION_LABS, {0}};

const Command command_progress = {
    .name = "progress",
    .summary = "show which labs are done and what to do next (the default)",
    .description = "Shows the status of each lab that the course turns on, and what to do next. "
                   "Files that have changed since their last verdict are graded first, on the "
                   "simulator. Exits 0 whatever has passed.",
    .options = options,
    .run = run,
};
