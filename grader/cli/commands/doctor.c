#include "tools/student/doctor.h"
#include "cli/grading.h"

static int run(const Arguments *arguments) {
    Terminal terminal = terminal_of(stdout);
    int broken = doctor_examine(&terminal, arguments_value(arguments, "--labs", NULL));
    if (broken)
        printf("\n%d %s to be mended.\n", broken, broken == 1 ? "thing has" : "things have");
    else
        puts("\nEverything that the labs need works.");
    return broken ? EXIT_TROUBLE : EXIT_PASSED;
}

static const Option options[] = {OPTION_LABS, {0}};

const Command command_doctor = {
    .name = "doctor",
    .summary = "say what is wrong with this set-up, and how to mend it",
    .description = "Tries nvcc, the temporary folder, the cache, the sandbox, the simulator, the "
                   "GPU and the labs, and gives the command that mends what does not work. It "
                   "mends nothing itself. Exits 0 if grading works, notes or not, and 2 if not.",
    .options = options,
    .run = run,
};
