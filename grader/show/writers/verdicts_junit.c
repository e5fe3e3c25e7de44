// One test case for each lab. An untouched starter is a failure, as in the exit status.
#include "show/writers/html.h"
#include "show/writers/verdicts.h"

static void append_attribute(Text *out, const char *name, const char *value) {
    text_printf(out, " %s=\"", name);
    html_append(out, value);
    text_append(out, "\"");
}

static void append_cause(Text *out, const Verdict *verdict) {
    const Finding *first =
        verdict->findings.count && !verdict->problem ? verdict->findings.items : NULL;
    append_attribute(out, "type",
                     first ? finding_id_name(first->id) : lab_status_name(verdict->status));
    append_attribute(out, "message",
                     first              ? first->message
                     : verdict->problem ? verdict->problem
                                        : "The starter is untouched.");
}

static void append_case(Text *out, const Verdict *verdict) {
    text_append(out, "    <testcase classname=\"cudalab\"");
    append_attribute(out, "name", verdict->lab->id);
    append_attribute(out, "file", path_shorten(verdict->path));
    text_printf(out, " time=\"%.3f\">\n", verdict->seconds);

    Text details = {0};
    report_verdict_details(&details, &(Terminal){.width = 100}, verdict);
    const char *element = verdict->status == STATUS_PASS    ? "system-out"
                          : verdict->status == STATUS_ERROR ? "error"
                                                            : "failure";
    if (details.length) {
        text_printf(out, "      <%s", element);
        if (verdict->status != STATUS_PASS)
            append_cause(out, verdict);
        text_append(out, ">");
        html_append(out, text_string(&details));
        text_printf(out, "</%s>\n", element);
    }
    text_append(out, "    </testcase>\n");
    text_free(&details);
}

void report_junit(Text *out, const Terminal *terminal, const Verdicts *verdicts) {
    (void)terminal;
    size_t failures = 0, errors = 0;
    double seconds = 0;
    LIST_FOR_EACH (verdict, verdicts) {
        failures += verdict->status == STATUS_FAIL || verdict->status == STATUS_TODO;
        errors += verdict->status == STATUS_ERROR;
        seconds += verdict->seconds;
    }
    char *totals =
        xformat("name=\"cudalab\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
                verdicts->count, failures, errors, seconds);
    text_printf(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", totals);
    text_printf(out, "  <testsuite %s skipped=\"0\">\n", totals);
    LIST_FOR_EACH (verdict, verdicts)
        append_case(out, verdict);
    text_append(out, "  </testsuite>\n</testsuites>\n");
    free(totals);
}
