#include "cli/studying.h"

#include "tools/student/editor.h"

bool studying_lacks_workspace(const Workbench *bench, const Arguments *arguments) {
    return !bench->toolchain.workspace && !arguments_value(arguments, "--labs", NULL);
}

static bool is_chosen(const Workbench *bench, const Lab *lab) {
    LIST_FOR_EACH (chosen, &bench->labs)
        if (*chosen == lab)
            return true;
    return false;
}

void studying_open(Workbench *bench, const Arguments *arguments) {
    Text error = {0};
    if (!workbench_open_plain(bench, arguments_value(arguments, "--labs", NULL), &error))
        die("%s", text_string(&error));
    LIST_FOR_EACH (name, &arguments->operands) {
        Lab *lab = catalog_find(&bench->catalog, *name, &error);
        if (!lab)
            usage_error(arguments->command, "%s", text_string(&error));
        if (!is_chosen(bench, lab))
            LIST_PUSH(&bench->labs, lab);
    }
    if (!arguments->operands.count)
        LIST_FOR_EACH (entry, &bench->course_file.labs)
            LIST_PUSH(&bench->labs, entry->lab);
}

void studying_add_chosen(Workbench *bench, const Arguments *arguments) {
    workbench_add_chosen(bench, arguments);
    if (!bench->submissions.count)
        die("the course has not turned on any lab yet.");
    if (studying_lacks_workspace(bench, arguments) && !arguments_flag(arguments, "--solutions") &&
        starts_with(bench->submissions.items[0].path, bench->toolchain.labs))
        die(NO_WORKSPACE);
}

Progress studying_progress(Workbench *bench) {
    if (bench->toolchain.workspace)
        editor_prepare(&bench->toolchain, bench->toolchain.workspace);
    Progress progress = {
        .options = &bench->options, .catalog = &bench->catalog, .course_file = &bench->course_file};
    progress_load(&progress, &bench->submissions);
    return progress;
}

void studying_require_labs(const Workbench *bench) {
    LIST_FOR_EACH (file, &bench->submissions)
        if (file->lab->problem)
            die("%s", file->lab->problem);
}
