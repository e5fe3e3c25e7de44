#include "tools/student/starter.h"

#include "base/files.h"
#include "base/source.h"
#include "base/words.h"
#include "host/sandbox/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GIT_SECONDS = 10, GIT_OUTPUT_BYTES = 2 * SOURCE_MAX_BYTES };

static bool read_source(const char *path, Text *source) {
    Text ignored = {0};
    text_free(source);
    bool was_read = source_read(path, source, &ignored) == SOURCE_OK;
    text_free(&ignored);
    return was_read;
}

static bool read_released(const Lab *lab, Text *starter) {
    char *path = xformat("%s/.starter", lab->folder);
    bool was_read = read_source(path, starter);
    free(path);
    return was_read;
}

static bool read_if_starter(const Lab *lab, const char *labs_folder, Text *starter) {
    char *path = xformat("%s/%s/%s", labs_folder, lab->id, lab->file);
    bool is_starter = read_source(path, starter) && lab_is_starter(lab, text_string(starter));
    free(path);
    return is_starter;
}

static bool run_git(const Lab *lab, const char *const *argv, Text *output) {
    text_free(output);
    ProcessSpec spec = {.argv = argv,
                        .folder = lab->folder,
                        .limits = {.wall_seconds = GIT_SECONDS, .output_bytes = GIT_OUTPUT_BYTES}};
    ProcessResult result = process_run(&spec, output, NULL);
    return process_succeeded(&result);
}

// The newest first, since the student may have committed any number of edits on top.
static bool find_in_history(const Lab *lab, Text *starter) {
    Text commits = {0};
    bool is_found = false;
    run_git(lab, (const char *const[]){"git", "log", "--format=%H", "--", lab->file, NULL},
            &commits);
    char *rest = commits.data;
    for (const char *commit; !is_found && (commit = strsep(&rest, "\n")) && *commit;) {
        char *version = xformat("%s:./%s", commit, lab->file);
        is_found = run_git(lab, (const char *const[]){"git", "show", version, NULL}, starter) &&
                   lab_is_starter(lab, text_string(starter));
        free(version);
    }
    text_free(&commits);
    return is_found;
}

bool starter_find(const Toolchain *toolchain, const Lab *lab, Text *starter) {
    char *own = path_folder(lab->folder), *installed = xformat("%s/labs", toolchain->data);
    char *copied = xformat("%s/../../starters", toolchain->client);
    bool is_found = read_released(lab, starter) || read_if_starter(lab, own, starter) ||
                    find_in_history(lab, starter) || read_if_starter(lab, installed, starter) ||
                    read_if_starter(lab, copied, starter);
    free(own), free(installed), free(copied);
    return is_found;
}

bool starter_is_newer(const Lab *lab) {
    char *path = lab_path(lab, false);
    Text released = {0}, own = {0};
    bool differs = read_released(lab, &released) && read_source(path, &own) &&
                   !equal(text_string(&released), text_string(&own));
    free(path), text_free(&released), text_free(&own);
    return differs;
}

static bool has_text(const char *path, const Text *text) {
    Text old = {0};
    bool is_same = file_read(path, text->length, &old) && old.length == text->length &&
                   !memcmp(old.data, text_string(text), old.length);
    text_free(&old);
    return is_same;
}

// Creating the name first keeps two resets at once from choosing the same one.
static char *move_aside(const char *path) {
    for (int number = 1;; number++) {
        char *kept = xformat("%s.old%d", path, number);
        int claim = open(kept, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (claim >= 0 && close(claim) == 0 && rename(path, kept) == 0)
            return kept;
        int cause = errno;
        if (claim >= 0)
            unlink(kept);
        free(kept);
        errno = cause;
        if (claim >= 0 || cause != EEXIST)
            return NULL;
    }
}

bool replace_keeping_old(const char *path, const Text *text, char **kept) {
    struct stat status;
    *kept = NULL;
    bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    if (exists && has_text(path, text))
        return true;
    if (exists && !(*kept = move_aside(path)))
        return false;
    if (file_write(path, text->data, text->length))
        return true;
    int cause = errno;
    if (*kept)
        rename(*kept, path);
    free(*kept);
    *kept = NULL;
    errno = cause;
    return false;
}
