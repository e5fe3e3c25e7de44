#include "cli/selftest.h"

#include "base/source.h"

#include <stdio.h>

static void record_starter(Lab *lab) {
    if (lab->problem)
        die("%s", lab->problem);
    char *path = lab_path(lab, false);
    Text source = {0}, error = {0};
    if (source_read(path, &source, &error) != SOURCE_OK)
        die("%s", text_string(&error));
    bool is_new = !lab_is_starter(lab, text_string(&source));
    if (!lab_record_starter(lab, text_string(&source), &error))
        die("%s", text_string(&error));
    printf("%s: %s\n", path_shorten(path), is_new ? "recorded as the starter" : "known already");
    text_free(&source);
    free(path);
}

static int run(const Arguments *arguments) {
    Workbench bench;
    workbench_open(&bench, arguments);
    int status = EXIT_PASSED;
    if (arguments_flag(arguments, "--record-starters")) {
        LIST_FOR_EACH (lab, &bench.labs)
            record_starter(*lab);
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
