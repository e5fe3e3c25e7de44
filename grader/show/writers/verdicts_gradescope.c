#include "show/writers/findings_json.h"
#include "show/writers/platforms.h"

#include <math.h>

static const Terminal plain = {.width = 80};

// Points that a course has scaled would otherwise show as 6.9999999999.
static json_t *points_json(double points) {
    double rounded = round(points * 1e4) / 1e4;
    return rounded == floor(rounded) ? json_integer((json_int_t)rounded) : json_real(rounded);
}

static bool is_missing(const Verdict *verdict) {
    return verdict->status == STATUS_TODO && !verdict->source;
}

static json_t *output_json(Verdict *verdict) {
    Text output = {0};
    if (is_missing(verdict)) {
        LIST_FOR_EACH (note, &verdict->notes)
            terminal_append_wrapped(&output, &plain, 0, *note);
    } else {
        report_text(&output, &plain, &(Verdicts){verdict, 1, 1});
    }
    json_t *string = report_json_string(text_string(&output));
    text_free(&output);
    return string;
}

// Gradescope knows no "skipped", so a lab that could not be judged says so, and has no score.
static json_t *test_json(Verdict *verdict) {
    bool is_judged = verdict->status != STATUS_ERROR;
    const char *remark = !is_judged                       ? " (NOT GRADED)"
                         : is_missing(verdict)            ? " (not handed in)"
                         : verdict->status == STATUS_TODO ? " (not started)"
                                                          : "";
    char *name = xformat("%s: %s%s", verdict->lab->id, verdict->lab->title, remark);
    json_t *test =
        json_pack("{s:o,s:s,s:s,s:o,s:s,s:s}", "name", report_json_string(name), "name_format",
                  "text", "status", verdict->status == STATUS_PASS ? "passed" : "failed", "output",
                  output_json(verdict), "output_format", "text", "visibility", "visible");
    if (is_judged) {
        json_object_set_new(test, "score", points_json(verdict->score));
        json_object_set_new(test, "max_score", points_json(lab_max_score(verdict->lab)));
    }
    free(name);
    return test;
}

static json_t *overview_json(const Verdicts *verdicts) {
    Text overview = {0};
    LIST_FOR_EACH (verdict, verdicts)
        if (verdict->status == STATUS_ERROR)
            text_printf(&overview, "%s%s",
                        overview.length ? ", " : "NOT GRADED: ", verdict->lab->id);
    if (overview.length)
        text_append(&overview,
                    ".\nThe grader could not judge this work, which says nothing against "
                    "it.\nThe score leaves it out and is not final: tell your "
                    "instructor.\n\n");
    report_verdict_table(&overview, &plain, verdicts);
    json_t *string = report_json_string(text_string(&overview));
    text_free(&overview);
    return string;
}

void report_gradescope(Text *out, const Terminal *terminal, const Verdicts *verdicts) {
    (void)terminal;
    json_t *tests = json_array(), *not_graded = json_array();
    double score = 0, seconds = 0;
    LIST_FOR_EACH (verdict, verdicts) {
        json_array_append_new(tests, test_json(verdict));
        if (verdict->status == STATUS_ERROR)
            json_array_append_new(not_graded, report_json_string(verdict->lab->id));
        else
            score += verdict->score;
        seconds += verdict->seconds;
    }
    // By default Gradescope would read <<<...>>> as HTML.
    report_json_append(out, json_pack("{s:o,s:I,s:o,s:s,s:o,s:{s:o}}", "score", points_json(score),
                                      "execution_time", (json_int_t)ceil(seconds), "output",
                                      overview_json(verdicts), "output_format", "text", "tests",
                                      tests, "extra_data", "not_graded", not_graded));
}
