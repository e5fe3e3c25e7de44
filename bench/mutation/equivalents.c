#include "equivalents.h"

#include "base/files.h"
#include "base/source.h"

#include <ctype.h>
#include <string.h>

static bool parse(const char *path, char *text, Words *names, Text *error) {
    bool has_reason = true;
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t length = strlen(line);
        while (length && isspace((unsigned char)line[length - 1]))
            length--;
        if (!length && !has_reason)
            break;
        has_reason = !length || isspace((unsigned char)*line);
        if (!has_reason)
            words_addf(names, "%.*s", (int)length, line);
    }
    if (!has_reason)
        text_printf(error, "%s: no indented reason follows %s", path, *LIST_LAST(names));
    return has_reason;
}

bool equivalents_read(const Lab *lab, Words *names, Text *error) {
    char *path = xformat("%s/" EQUIVALENTS_FILE, lab->solutions);
    Text text = {0};
    bool is_read = !file_exists(path) || (source_read(path, &text, error) == SOURCE_OK &&
                                          parse(path, text.data, names, error));
    text_free(&text);
    free(path);
    return is_read;
}
