#include "support/support.h"

#include "base/files.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;

static void remove_scratch(void) {
    folder_remove(scratch);
}

const char *scratch_folder(void) {
    if (!scratch) {
        const char *temporary = getenv("TMPDIR");
        scratch = xformat("%s/cudalab test-XXXXXX", temporary ? temporary : "/tmp");
        cr_assert(mkdtemp(scratch), "cannot create %s: %s", scratch, strerror(errno));
        atexit(remove_scratch);
    }
    return scratch;
}

const char *scratch_path(const char *name) {
    return xformat("%s/%s", scratch_folder(), name);
}

const char *scratch_write_bytes(const char *name, const void *bytes, size_t length) {
    const char *path = scratch_path(name);
    char *folder = path_folder(path);
    cr_assert(folder_create(folder) && file_write(path, bytes, length), "cannot write %s: %s", path,
              strerror(errno));
    free(folder);
    return path;
}

const char *scratch_write(const char *name, const char *text) {
    return scratch_write_bytes(name, text, strlen(text));
}

static Text read_whole(const char *path) {
    Text text = {0};
    cr_assert(file_read(path, SIZE_MAX, &text), "cannot read %s: %s", path, strerror(errno));
    return text;
}

void require_program(const char *name) {
    if (run_program(&(Invocation){.arguments = WORDS("bash", "-c", "type $0", name)}).status)
        cr_skip_test("%s is not installed", name);
}

const char *read_text(const char *path) {
    return read_whole(path).data;
}

static Text read_stream(int stream) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", stream);
    return read_whole(path);
}

static _Noreturn void become(const Invocation *invocation, const char *folder,
                             const int streams[3]) {
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    // Criterion's own variable would make a Criterion program in the child act as a worker.
    unsetenv("BXFI_MAP");
    for (const char *const *setting = invocation->environment; setting && *setting; setting++)
        putenv((char *)*setting);
    if (chdir(folder) == 0)
        execvp(invocation->arguments[0], (char *const *)invocation->arguments);
    perror(invocation->arguments[0]);
    _exit(127);
}

Ran run_program(const Invocation *invocation) {
    const char *folder = invocation->folder ? invocation->folder : scratch_folder();
    int streams[3];
    for (int i = 0; i < 3; i++)
        cr_assert((streams[i] = memfd_create("stream", MFD_CLOEXEC)) >= 0);
    const char *input = invocation->input ? invocation->input : "";
    cr_assert(pwrite(streams[0], input, strlen(input), 0) == (ssize_t)strlen(input));

    pid_t child = fork();
    cr_assert(child >= 0, "cannot fork: %s", strerror(errno));
    if (child == 0)
        become(invocation, folder, streams);
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        cr_assert(errno == EINTR);

    Text out = read_stream(streams[1]), err = read_stream(streams[2]);
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    return (Ran){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                 .out = out.data,
                 .out_length = out.length,
                 .err = err.data};
}

const char *replaced(const char *text, const char *old, const char *replacement) {
    const char *at = strstr(text, old);
    cr_assert(at, "no \"%s\" in:\n%s", old, text);
    return xformat("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
}

int line_holding(const char *text, const char *part) {
    const char *at = strstr(text, part);
    cr_assert(at, "no \"%s\" in:\n%s", part, text);
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

const char *unwrapped(const char *text) {
    Text out = {0};
    for (; *text; text++)
        if (!strchr(" \n", *text) || !strchr(" \n", text[1]))
            text_append_bytes(&out, *text == '\n' ? " " : text, 1);
    return text_string(&out);
}

json_t *parse_json(const char *text) {
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    cr_assert(root, "not JSON (%s):\n%s", error.text, text);
    return root;
}

json_t *json_at(json_t *root, const char *path) {
    char *steps = xstrdup(path), *rest = steps;
    for (const char *step; root && (step = strsep(&rest, "."));)
        root = json_is_array(root) ? json_array_get(root, strtoul(step, NULL, 10))
                                   : json_object_get(root, step);
    free(steps);
    return root;
}

const char *json_text_at(json_t *root, const char *path) {
    const char *text = json_string_value(json_at(root, path));
    return text ? text : "";
}

double json_number_at(json_t *root, const char *path) {
    json_t *value = json_at(root, path);
    return json_is_number(value) ? json_number_value(value) : -1;
}

void expect_part_at(const char *file, int line, const char *text, const char *part, bool is_there) {
    cr_expect_eq(strstr(text, part) != NULL, is_there, "%s:%d: %s \"%s\" in:\n%s", file, line,
                 is_there ? "expected" : "did not expect", part, text);
}

void expect_status_at(const char *file, int line, Ran ran, int status) {
    cr_expect_eq(ran.status, status, "%s:%d: exit status %d, not %d:\n%s%s", file, line, ran.status,
                 status, ran.out, ran.err);
}
