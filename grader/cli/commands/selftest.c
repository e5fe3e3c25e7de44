#include "tools/selftest.h"

#include "cli/grading.h"

static int run(const Arguments *arguments) {
    Workbench bench;
    grading_open(&bench, arguments);
    int status = EXIT_PASSED;
    if (arguments_flag(arguments, "--record-starters")) {
        LIST_FOR_EACH (lab, &bench.labs)
            selftest_record_starter(*lab);
    } else {
        status = selftest_run(&bench, (SelftestParts){.solutions = true,
                                                      .tuned_solutions = true,
                                                      .starters = true,
                                                      .mistakes = true});
    }
    workbench_close(&bench);
    return status;
}

static const Option options[] = {
    {.name = "--record-starters",
     .help = "instead of testing, note in lab.json that each lab's file, as it is now, is an "
             "untouched starter"},
    GRADING_OPTIONS,
    {0},
};

const Command command_selftest = {
    .name = "selftest",
    .operands = "[LAB...]",
    .summary = "for authors and CI: test the labs themselves",
    .description = "Tests the labs themselves: each solution and " LAB_TUNED_FILE
                   " passes, each starter builds and is 'todo', and each file in "
                   "solutions/LAB/mistakes gets the finding that its first line expects.",
    .options = options,
    .run = run,
};
