#include "tools/class/overrides.h"

#include "base/files.h"
#include "show/writers/terminal.h"
#include "tools/class/names.h"

#include <string.h>

enum { STUDENT, LAB, SCORE, REASON, COLUMN_COUNT };
static const char *const headings[] = {"student", "lab", "score", "reason"};

static int find_column(const Row *row, const char *heading) {
    int found = -1;
    for (size_t i = 0; i < row->cells.count && found < 0; i++) {
        char *squeezed = name_squeeze(row_text(row, (int)i));
        found = equal(squeezed, heading) ? (int)i : -1;
        free(squeezed);
    }
    return found;
}

static bool is_header(const Row *row, const void *context) {
    (void)context;
    return find_column(row, headings[STUDENT]) >= 0 && find_column(row, headings[LAB]) >= 0 &&
           find_column(row, headings[SCORE]) >= 0;
}

// "1,000" is a thousand in one country and 1 in another.
static bool is_ambiguous(const char *number) {
    const char *mark = strpbrk(number, ".,");
    return mark && strlen(mark + 1) == 3 && *mark == ',' && *number != '0';
}

// A spreadsheet may have made 2.0 of a lab's number.
static const Lab *find_lab(Catalog *catalog, const char *name, Text *why) {
    double number;
    return catalog_find(
        catalog, sheet_parse_number(name, &number, NULL) ? sheet_number(number).text : name, why);
}

static bool read_row(Overrides *overrides, const Row *row, const int *columns, Catalog *catalog,
                     Text *why) {
    const char *score = row_text(row, columns[SCORE]), *lab = row_text(row, columns[LAB]);
    Override made = {.student = row_text(row, columns[STUDENT]),
                     .reason = row_text(row, columns[REASON]),
                     .line = row->line};
    double number;
    if (!*made.student || !*lab || !*score)
        text_append(why, "a row needs a student, a lab and a score.");
    else if (!sheet_parse_number(score, &made.score, NULL) || is_ambiguous(score))
        text_printf(why, "the score '%s' should be a number from 0 up, such as 7 or 7.5.", score);
    else if (overrides->sheet.delimiter == ',' && columns[REASON] == columns[SCORE] + 1 &&
             sheet_parse_number(made.reason, &number, NULL) && !strpbrk(score, ".,"))
        text_printf(why, "is the score %s or %s.%s? Write it with a point, and a reason in words.",
                    score, score, made.reason);
    else if ((made.lab = find_lab(catalog, lab, why)) != NULL)
        LIST_PUSH(&overrides->rows, made);
    return !why->length;
}

// Typed by hand, the last column is apt to have commas without quotes around it.
static void extend_reason(Overrides *overrides, const Row *row, int column) {
    Text reason = {0};
    text_append(&reason, row_text(row, column));
    for (size_t i = (size_t)column + 1; i < row->cells.count; i++)
        if (*row_text(row, (int)i))
            text_printf(&reason, "%c %s", overrides->sheet.delimiter, row_text(row, (int)i));
    LIST_LAST(&overrides->rows)->reason =
        arena_string(&overrides->sheet.strings, reason.data, reason.length);
    text_free(&reason);
}

static bool is_comment(const Row *row) {
    return *row_text(row, 0) == '#' && !*row_text(row, 2);
}

bool overrides_read(Overrides *overrides, const char *path, Catalog *catalog, Text *error) {
    *overrides = (Overrides){.path = xstrdup(path)};
    Sheet *sheet = &overrides->sheet;
    if (!sheet_open(sheet, path, is_header, NULL, error))
        return false;
    const Row *header = sheet->header >= 0 ? &sheet->rows.items[sheet->header] : NULL;
    int columns[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++)
        columns[i] = header ? find_column(header, headings[i]) : i;
    bool ends_with_reason =
        columns[REASON] >= 0 && (!header || !*row_text(header, columns[REASON] + 1));
    for (size_t i = (size_t)sheet->header + 1; i < sheet->rows.count; i++) {
        const Row *row = &sheet->rows.items[i];
        if (is_comment(row) || is_header(row, NULL))
            continue;
        Text why = {0};
        if (!read_row(overrides, row, columns, catalog, &why)) {
            text_printf(error, "%s:%d: %s%s", path, row->line, why.data,
                        header ? "" : " The columns are student, lab, score and reason.");
            text_free(&why);
            return false;
        }
        if (ends_with_reason)
            extend_reason(overrides, row, columns[REASON]);
    }
    return true;
}

static char *choose_path(const Classroom *room) {
    if (room->request.overrides)
        return xstrdup(room->request.overrides);
    json_t *state = store_load(".state/class.json");
    char *remembered = xstrdup(json_string_value(json_object_get(state, "overrides")));
    json_decref(state);
    if (remembered && !file_exists(remembered))
        die("the overrides of an earlier run, %s, are gone. Say where they are with --overrides.",
            remembered);
    if (remembered)
        return remembered;
    if (!store_has(OVERRIDES_NAME)) {
        Text header = {0};
        text_append(&header, "student,lab,score,reason\n");
        store_write(&header, OVERRIDES_NAME);
        text_free(&header);
    }
    return store_path(OVERRIDES_NAME);
}

void overrides_open(Overrides *overrides, const Classroom *room) {
    char *path = choose_path(room);
    Text error = {0}, safe = {0};
    if (!overrides_read(overrides, path, (Catalog *)&room->catalog, &error)) {
        terminal_append_safe(&safe, text_string(&error));
        die("%s", text_string(&safe));
    }
    free(path);
}

void overrides_free(Overrides *overrides) {
    LIST_FREE(&overrides->rows);
    sheet_free(&overrides->sheet);
    free(overrides->path);
}
