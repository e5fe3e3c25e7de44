#include "record.h"

#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char NEAR_MARK[] = ": ~ ";

static bool next_number(const char **text, double *number) {
    char *end;
    *number = strtod(*text, &end);
    bool found = end != *text;
    *text = end;
    return found;
}

static bool is_near(double recorded, double printed, double relative, double absolute) {
    if (!isfinite(recorded))
        return isnan(recorded) ? isnan(printed) : printed == recorded;
    return fabs(printed - recorded) <= relative * fabs(recorded) + absolute;
}

// Both start at RELATIVE. The record's tolerances count.
static void compare_values(const char *name, const char *recorded, const char *printed,
                           Text *differences) {
    double tolerance[2] = {0}, expected, actual;
    for (int i = 0; next_number(&recorded, &expected); i++) {
        if (!next_number(&printed, &actual)) {
            text_printf(differences, "%s: too few values\n", name);
            return;
        }
        if (i < 2)
            tolerance[i] = expected;
        else if (!is_near(expected, actual, tolerance[0], tolerance[1]))
            text_printf(differences, "%s: value %d is %.17g, recorded as %.17g\n", name, i - 2,
                        actual, expected);
    }
    if (*printed || *recorded)
        text_printf(differences, "%s: the line goes on after its values\n", name);
}

static void compare_line(char *recorded, const char *printed, Text *differences) {
    char *mark = strstr(recorded, NEAR_MARK);
    size_t values_at = mark ? (size_t)(mark - recorded) + strlen(NEAR_MARK) : 0;
    if (mark && strncmp(recorded, printed, values_at) == 0) {
        *mark = '\0';
        compare_values(recorded, recorded + values_at, printed + values_at, differences);
    } else if (!equal(recorded, printed)) {
        text_printf(differences, "recorded: %s\n printed: %s\n", recorded, printed);
    }
}

char *record_differences(const char *record, const char *output) {
    Text differences = {0};
    char *record_copy = xstrdup(record), *output_copy = xstrdup(output);
    char *recorded = record_copy, *printed = output_copy;
    while (recorded && printed)
        compare_line(strsep(&recorded, "\n"), strsep(&printed, "\n"), &differences);
    if (recorded || printed)
        text_printf(&differences, "the output is %s than the record\n",
                    printed ? "longer" : "shorter");
    free(record_copy);
    free(output_copy);
    return text_take(&differences);
}

const char *conformance_program(const char *name) {
    return xformat(CONFORMANCE_FOLDER "/programs/%s.cu", name);
}

void expect_record(const char *name, const char *output, const char *errors) {
    const char *record = read_text(xformat(CONFORMANCE_FOLDER "/records/%s.txt", name));
    const char *differences = record_differences(record, output);
    cr_expect(!*differences, "%s differs from its record:\n%s%s", name, differences, errors);
}
