#include "host/build/layout.h"

#include "base/files.h"
#include "base/source.h"
#include "base/utf8.h"

#include <ctype.h>
#include <dirent.h>
#include <string.h>

#define LAB_FOLDER "labs/lab"

void layout_common_files(const Toolchain *toolchain, Words *paths) {
    struct dirent **entries;
    int count = scandir(toolchain->common, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char *path = xformat("%s/%s", toolchain->common, entries[i]->d_name);
        if (file_exists(path))
            words_add(paths, path);
        free(path), free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
}

// A copy, because a link would lead `common/../solutions` to the real solutions.
static bool copy_common(const Toolchain *toolchain, const Scratch *scratch) {
    Words paths = {0};
    layout_common_files(toolchain, &paths);
    bool copied = true;
    LIST_FOR_EACH (path, &paths) {
        Text contents = {0};
        char *name = xformat("common/%s", path_name(*path));
        copied = copied && file_read(*path, SOURCE_MAX_BYTES, &contents) &&
                 scratch_put(scratch, name, contents.data, contents.length);
        free(name), text_free(&contents);
    }
    words_free(&paths);
    return copied;
}

// Writes `text` as `name`, in such a way that the compiler calls it `shown_name`.
static bool put_renamed(const Scratch *scratch, const char *name, const char *shown_name,
                        const char *text) {
    Text file = {0};
    if (shown_name) {
        text_append(&file, "#line 1 \"");
        for (const char *next = shown_name; *next; next++)
            text_printf(&file, "%c",
                        *next == '"' || *next == '\\' || iscntrl((unsigned char)*next) ? '_'
                                                                                       : *next);
        text_append(&file, "\"\n");
    }
    text_append(&file, text);
    bool written = scratch_put(scratch, name, file.data, file.length);
    text_free(&file);
    return written;
}

char *layout_submission(const Toolchain *toolchain, const BuildRequest *request,
                        const Scratch *scratch, NvccCommand *command) {
    // nvcc hands file names to a shell, so an unusual one is used only inside the file.
    const char *shown = path_name(request->submission_name);
    bool is_plain = is_plain_path(shown) && isalnum((unsigned char)*shown) &&
                    ends_with(shown, ".cu") && strlen(shown) < 100;
    const char *name = is_plain ? shown : "submission.cu";
    char *path = xformat(LAB_FOLDER "/%s", name);
    bool written = put_renamed(scratch, path, is_plain ? NULL : shown, request->submission) &&
                   copy_common(toolchain, scratch);
    free(path);
    if (!written)
        return NULL;

    char *folder = xformat("%s/" LAB_FOLDER, scratch->path);
    words_add(&command->inputs, name);
    // The second folder is for "common/timer.h"; the third for "../common/timer.h".
    WORDS_ADD(&command->options, "-I../../common", "-I../..", "-I..",
              "-Xlinker=--wrap=main,--export-dynamic");
    words_addf(&command->options, "-Xcompiler=-fdebug-prefix-map=%s=.", folder);
    // Another compiler's C++ library is not where the sandbox lets a program read.
    if (!starts_with(toolchain->host_compiler, "/usr/"))
        words_add(&command->options, "-Xcompiler=-static-libstdc++,-static-libgcc");
    return folder;
}

static bool is_source_name(const char *path) {
    return ends_with(path, ".cu") || ends_with(path, ".cpp") || ends_with(path, ".cc") ||
           ends_with(path, ".cxx") || ends_with(path, ".c");
}

static bool replace_if_wide(const Scratch *scratch, NvccCommand *command, size_t index) {
    const char *path = command->inputs.items[index];
    Text raw = {0}, clean = {0}, ignored = {0};
    bool written = true;
    if (is_source_name(path) && file_exists(path) && file_read(path, SOURCE_MAX_BYTES, &raw) &&
        strlen(raw.data) < raw.length &&
        source_clean(path, raw.data, raw.length, &clean, &ignored) == SOURCE_OK) {
        char *name = xformat("clean/%zu/%s", index, path_name(path)), *folder = path_folder(path);
        written = put_renamed(scratch, name, path, text_string(&clean));
        words_addf(&command->options, "-I%s", folder);
        command->inputs.items[index] = xformat("%s/%s", scratch->path, name);
        free((void *)path), free(name), free(folder);
    }
    text_free(&raw), text_free(&clean), text_free(&ignored);
    return written;
}

bool layout_own_sources(const Scratch *scratch, NvccCommand *command) {
    for (size_t i = 0; i < command->inputs.count; i++)
        if (!replace_if_wide(scratch, command, i))
            return false;
    return true;
}

// `.file 1 "/folder/a.cu"` becomes `.file 1         "a.cu"`.
void layout_hide_in_program(const char *folder, Text *program) {
    char *quoted = xformat("\"%s/", folder), *end = program->data + program->length;
    size_t length = strlen(quoted);
    for (char *next = program->data; (next = memmem(next, (size_t)(end - next), quoted, length));) {
        memset(next, ' ', length - 1);
        next[length - 1] = '"';
    }
    free(quoted);
}

// How much of `text` to leave out.
static size_t hidden_length(const Scratch *scratch, const char *folder, const char *text,
                            bool starts_word) {
    if (folder && starts_word && starts_with(text, "./"))
        return 2 + hidden_length(scratch, folder, text + 2, true);
    const char *prefix = folder && starts_with(text, folder) ? folder : scratch->path;
    if (!starts_with(text, prefix) || text[strlen(prefix)] != '/')
        return 0;
    const char *rest = text + strlen(prefix) + 1;
    // nvcc's temporary files: tmpxft_000024ff_00000000-6_name.ptx
    if (starts_with(rest, "tmpxft_"))
        rest += strcspn(rest, "-\n"), rest += strspn(rest, "-0123456789"), rest += *rest == '_';
    return (size_t)(rest - text);
}

void layout_hide_in_messages(const Scratch *scratch, const char *folder, Text *messages) {
    Text shown = {0};
    const char *start = text_string(messages);
    for (const char *next = start; *next;) {
        bool starts_word =
            next == start || next[-1] == '\n' || (next - start > 1 && starts_with(next - 2, ": "));
        size_t hidden = hidden_length(scratch, folder, next, starts_word);
        text_append_bytes(&shown, next, hidden ? 0 : 1);
        next += hidden ? hidden : 1;
    }
    text_free(messages);
    utf8_append_mended(messages, text_string(&shown), shown.length);
    text_free(&shown);
}
