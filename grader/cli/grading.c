#include "cli/grading.h"

#include "base/cores.h"
#include "base/files.h"
#include "host/gpu/probe.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

// The largest whole number that every reader of JSON keeps exactly.
#define LARGEST_SEED ((UINT64_C(1) << 53) - 1)

static bool open_course(Workbench *bench, const char *labs_folder, const char *course_path,
                        Text *error) {
    *bench = (Workbench){.options = {.toolchain = &bench->toolchain, .jobs = cores_available()}};
    CourseFile *file = &bench->course_file;
    if (!toolchain_find(&bench->toolchain, error) ||
        !catalog_open(&bench->catalog, labs_folder ? labs_folder : bench->toolchain.labs, error) ||
        !course_file_open(file, &bench->catalog, course_path, error))
        return false;
    toolchain_use_common_for(&bench->toolchain, bench->catalog.labs.items[0]->folder);
    bench->options.seed = file->seed;
    bench->options.device = file->has_device ? file->device : DEVICE_AUTO;
    return true;
}

bool workbench_open_plain(Workbench *bench, const char *labs_folder, Text *error) {
    return open_course(bench, labs_folder, NULL, error);
}

bool workbench_has_gpu(const Workbench *bench, Text *error) {
    Gpu gpu;
    bool is_usable = gpu_probe(&bench->toolchain, &gpu) == GPU_USABLE;
    if (!is_usable)
        text_append(error, gpu.note);
    gpu_free(&gpu);
    return is_usable;
}

static void choose_lab(Workbench *bench, Lab *lab) {
    LIST_FOR_EACH (chosen, &bench->labs)
        if (*chosen == lab)
            return;
    LIST_PUSH(&bench->labs, lab);
}

void workbench_open(Workbench *bench, const Arguments *arguments) {
    Text error = {0};
    if (!open_course(bench, arguments_value(arguments, "--labs", NULL),
                     arguments_value(arguments, "--course", NULL), &error))
        die("%s", text_string(&error));
    GradeOptions *options = &bench->options;
    const char *device = arguments_value(arguments, "--device", NULL);
    if (device)
        options->device = equal(device, "gpu")   ? DEVICE_GPU
                          : equal(device, "sim") ? DEVICE_SIM
                                                 : DEVICE_AUTO;
    options->seed = arguments_number(arguments, "--seed", 0, LARGEST_SEED, options->seed);
    options->jobs = (int)arguments_number(arguments, "--jobs", 1, 1024, (uint64_t)options->jobs);

    LIST_FOR_EACH (name, &arguments->operands) {
        Lab *lab = catalog_find(&bench->catalog, *name, &error);
        if (!lab)
            usage_error(arguments->command, "%s", text_string(&error));
        choose_lab(bench, lab);
    }
    if (!arguments->operands.count)
        LIST_FOR_EACH (entry, &bench->course_file.labs)
            choose_lab(bench, entry->lab);
    if (options->device == DEVICE_GPU && !workbench_has_gpu(bench, &error))
        die("--device gpu needs a GPU. %s", text_string(&error));
}

void workbench_close(Workbench *bench) {
    LIST_FREE(&bench->submissions);
    words_free(&bench->paths);
    LIST_FREE(&bench->labs);
    course_file_free(&bench->course_file);
    catalog_free(&bench->catalog);
    toolchain_free(&bench->toolchain);
}

Submission *workbench_add(Workbench *bench, const Lab *lab, char *path) {
    words_add(&bench->paths, path);
    free(path);
    LIST_PUSH(&bench->submissions, (Submission){.lab = lab, .path = *LIST_LAST(&bench->paths)});
    return LIST_LAST(&bench->submissions);
}

static void add_named_file(Workbench *bench, const Arguments *arguments, const char *file) {
    if (arguments_flag(arguments, "--solutions"))
        usage_error(arguments->command, "choose either --file or --solutions.");
    if (!file_exists(file))
        usage_error(arguments->command,
                    folder_exists(file) ? "%s is a folder, not a file." : "there is no file %s.",
                    file);
    const Lab *lab = bench->labs.count == 1 ? bench->labs.items[0] : NULL;
    if (!lab && !arguments->operands.count)
        lab = catalog_guess(&bench->catalog, file);
    if (!lab)
        usage_error(arguments->command,
                    "name the one lab that %s is for, as in 'cudalab %s %s --file %s'.", file,
                    arguments->command->name, bench->catalog.labs.items[0]->id, file);
    workbench_add(bench, lab, xstrdup(file));
}

void workbench_add_chosen(Workbench *bench, const Arguments *arguments) {
    const char *file = arguments_value(arguments, "--file", NULL);
    if (file) {
        add_named_file(bench, arguments, file);
        return;
    }
    bool is_installed_lab = starts_with(bench->labs.items[0]->folder, bench->toolchain.labs);
    if (!bench->toolchain.workspace && is_installed_lab &&
        !arguments_flag(arguments, "--solutions"))
        die("you are not in a workspace. Make one with 'cudalab init DIR', or use --file.");
    LIST_FOR_EACH (lab, &bench->labs)
        workbench_add(bench, *lab, lab_path(*lab, arguments_flag(arguments, "--solutions")));
}

typedef struct {
    atomic_size_t done;
    size_t count;
} Progress;

static void show_progress(void *context, const Verdict *verdict) {
    Progress *progress = context;
    size_t done = verdict ? ++progress->done : 0;
    fprintf(stderr, "\rGrading... %zu of %zu done", done, progress->count);
}

Verdicts workbench_grade(Workbench *bench) {
    Progress progress = {.count = bench->submissions.count};
    GradeOptions options = bench->options;
    bool shows_progress = isatty(STDERR_FILENO);
    if (shows_progress) {
        options.finished = show_progress;
        options.context = &progress;
        show_progress(&progress, NULL);
    }
    Verdicts verdicts = grade_all(&options, &bench->submissions);
    if (shows_progress)
        fprintf(stderr, "\r%38s\r", "");
    return verdicts;
}

int verdicts_exit_status(const Verdicts *verdicts) {
    int status = EXIT_PASSED;
    LIST_FOR_EACH (verdict, verdicts) {
        if (verdict->status == STATUS_ERROR)
            return EXIT_TROUBLE;
        status = verdict->status == STATUS_PASS ? status : EXIT_NOT_PASSED;
    }
    return status;
}

void print_and_free(Text *text) {
    fwrite(text_string(text), 1, text->length, stdout);
    text_free(text);
}
