#include "tools/student/reset.h"

#include "base/files.h"
#include "base/source.h"
#include "show/writers/terminal.h"
#include "tools/student/record.h"
#include "tools/student/starter.h"

#include <errno.h>
#include <string.h>

static Text new_text(const Toolchain *toolchain, const Lab *lab, bool takes_solution) {
    Text text = {0}, error = {0};
    char *solution = lab_path(lab, true);
    if (takes_solution && source_read(solution, &text, &error) != SOURCE_OK)
        die("%s", text_string(&error));
    if (!takes_solution && !starter_find(toolchain, lab, &text))
        die("found no copy of the starter of %s, in git's history or elsewhere, so nothing was "
            "changed. Take %s from a fresh copy of the labs.",
            lab->id, lab->file);
    free(solution);
    return text;
}

void reset_hints(const Lab *lab) {
    LabRecord record;
    Text ignored = {0};
    if (record_read(lab, &record, &ignored) && (record.steps_shown || *record.hinted_finding))
        record_write(lab, &(LabRecord){0});
    text_free(&ignored);
}

static void report(const char *path, const char *what, const char *kept) {
    Terminal terminal = terminal_of(stdout);
    Text words = {0}, out = {0};
    text_printf(&words, "%s is now the %s.", path_shorten(path), what);
    if (kept)
        text_printf(&words, "\nYour old file is %s", path_shorten(kept));
    terminal_append_wrapped(&out, &terminal, 0, words.data);
    print_and_free(&out);
    text_free(&words);
}

void reset_file(const Toolchain *toolchain, const Lab *lab, const char *path, bool takes_solution) {
    Text text = new_text(toolchain, lab, takes_solution);
    char *kept;
    if (!replace_keeping_old(path, &text, &kept))
        die("cannot replace %s: %s. Nothing was changed.", path, strerror(errno));
    report(path, takes_solution ? "solution" : "starter", kept);
    free(kept), text_free(&text);
}
