#include "cli/grading.h"
#include "report/verdicts.h"

#include <ctype.h>
#include <string.h>

// The shortest way to name it: "2" for 02-some-name. The caller frees it.
static char *short_name(Workbench *bench, const Lab *lab) {
    char *number = xformat("%llu", strtoull(lab->id, NULL, 10));
    Text ignored = {0};
    bool is_its =
        isdigit((unsigned char)lab->id[0]) && course_find(&bench->course, number, &ignored) == lab;
    text_free(&ignored);
    if (is_its)
        return number;
    free(number);
    return xstrdup(lab->id);
}

static void describe_next_step(Text *step, Workbench *bench, const Verdict *verdict) {
    const char *path = path_shorten(verdict->path);
    const Finding *first = verdict->findings.items;
    if (verdict->status == STATUS_TODO)
        text_printf(step, "Next: read %s/README.md, fill in the TODOs in %s, and run",
                    path_shorten(verdict->lab->folder), verdict->lab->file);
    else if (verdict->status == STATUS_FAIL && first->place.line)
        text_printf(step, "Next: mend %s:%d (%s). For the details, run", path, first->place.line,
                    finding_id_name(first->id));
    else if (verdict->status == STATUS_FAIL)
        text_printf(step, "Next: mend %s (%s). For the details, run", path,
                    finding_id_name(first->id));
    else
        text_printf(step, "%s could not be judged. To see why, run", verdict->lab->id);
    // The script in a checkout is not on PATH.
    bool is_in_checkout = equal(path_shorten(bench->toolchain.labs), "labs");
    char *name = short_name(bench, verdict->lab);
    text_printf(step, "\n\n    %scudalab grade %s", is_in_checkout ? "./" : "", name);
    free(name);
}

static void print_progress(Workbench *bench, const Verdicts *verdicts) {
    const Verdict *next = NULL;
    size_t passed = 0;
    LIST_FOR_EACH (verdict, verdicts) {
        passed += verdict->status == STATUS_PASS;
        next = !next && verdict->status != STATUS_PASS ? verdict : next;
    }
    Text step = {0}, out = {0};
    text_printf(&step, "\n%zu of %zu labs done. ", passed, verdicts->count);
    if (next)
        describe_next_step(&step, bench, next);
    else
        text_append(&step, "Each README ends with things to try, and 'cudalab run' checks any CUDA "
                           "program of your own.");
    Terminal terminal = terminal_of(stdout);
    report_verdict_table(&out, &terminal, verdicts);
    terminal_append_wrapped(&out, &terminal, 0, text_string(&step));
    print_and_free(&out);
    text_free(&step);
}

static int run(const Arguments *arguments) {
    Workbench bench;
    Text error = {0};
    if (!workbench_open_plain(&bench, arguments_value(arguments, "--labs", NULL), &error))
        die("%s", text_string(&error));
    bench.options.device = DEVICE_SIM;
    LIST_FOR_EACH (lab, &bench.course.labs)
        workbench_add(&bench, *lab, lab_path(*lab, false));
    Verdicts verdicts = workbench_grade(&bench);
    print_progress(&bench, &verdicts);
    verdicts_free(&verdicts);
    workbench_close(&bench);
    return EXIT_PASSED;
}

static const Option options[] = {OPTION_LABS, {0}};

const Command command_progress = {
    .name = "progress",
    .summary = "show which labs are done and what to do next (the default)",
    .options = options,
    .run = run,
};
