#include "tools/student/pack.h"
#include "base/files.h"
#include "base/source.h"
#include "cli/studying.h"
#include "tools/student/progress_view.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static void check_destination(const Arguments *arguments, const char *path) {
    struct stat status;
    if (!ends_with(path, ".zip"))
        usage_error(arguments->command, "--out takes the name of a .zip file, not '%s'.", path);
    if (lstat(path, &status) == 0 && !(S_ISREG(status.st_mode) && is_pack(path)))
        usage_error(arguments->command,
                    "%s exists and is not from 'cudalab pack'. Choose another name with --out.",
                    path);
}

// A file that could never be graded ends the program: better now than after the deadline.
static Submissions files_with_work(const Progress *progress) {
    Submissions files = {0};
    LIST_FOR_EACH (standing, &progress->standings) {
        if (standing->status == STATUS_TODO || !file_exists(standing->path))
            continue;
        Text source = {0}, error = {0};
        if (source_read(standing->path, &source, &error) != SOURCE_OK)
            die("%s Nothing was packed.", text_string(&error));
        text_free(&source);
        LIST_PUSH(&files, (Submission){.lab = standing->lab, .path = standing->path});
    }
    return files;
}

static void write_pack(const Submissions *files, const char *path) {
    Text zip = {0}, error = {0};
    if (!pack_files(files, &zip, &error))
        die("%s", text_string(&error));
    if (!file_write(path, zip.data, zip.length))
        die("cannot write %s: %s", path, strerror(errno));
    text_free(&zip);
}

static void report(const Progress *progress, size_t packed, const char *path) {
    size_t failing = packed - progress_passed(progress),
           absent = progress->standings.count - packed;
    Text words = {0}, out = {0};
    if (packed)
        text_printf(&words, "Hand in %s. It holds %zu %s", path, packed,
                    packed == 1 ? "lab" : "labs");
    else
        text_append(&words, "Nothing was packed");
    if (failing)
        text_printf(&words, ", of which %zu %s not pass yet", failing,
                    failing == 1 ? "does" : "do");
    text_append(&words, ".");
    if (absent)
        text_printf(&words, " %zu %s untouched or missing, and left out.", absent,
                    absent == 1 ? "lab is" : "labs are");
    Terminal terminal = terminal_of(stdout);
    progress_append_table(&out, &terminal, progress);
    terminal_append_wrapped(&out, &terminal, 0, words.data);
    print_and_free(&out);
    text_free(&words);
}

static int run(const Arguments *arguments) {
    const char *path = arguments_value(arguments, "--out", "submission.zip");
    check_destination(arguments, path);
    Workbench bench;
    studying_open(&bench, arguments);
    studying_add_chosen(&bench, arguments);
    studying_require_labs(&bench);
    Progress progress = studying_progress(&bench);
    Submissions files = files_with_work(&progress);
    if (files.count)
        write_pack(&files, path);
    report(&progress, files.count, path);
    int status = files.count ? EXIT_PASSED : EXIT_NOT_PASSED;
    LIST_FREE(&files);
    progress_free(&progress);
    workbench_close(&bench);
    return status;
}

static const Option options[] = {
    {.name = "--out", .value = "FILE.zip", .help = "what to write (default submission.zip)"},
    OPTION_FILE,
    OPTION_SOLUTIONS,
    OPTION_LABS,
    {0},
};

const Command command_pack = {
    .name = "pack",
    .operands = "[LAB...]",
    .summary = "write the file to hand in",
    .description = "Writes a zip archive of your labs, each as LAB/FILE, and shows how they stand. "
                   "Labs that do not pass go in too; untouched starters do not. It replaces only "
                   "an archive that it wrote itself. Exits 0 if it wrote one, and 1 if there was "
                   "nothing to pack.",
    .options = options,
    .run = run,
};
