#include "tools/class/class_page.h"

#include "show/writers/html.h"
#include "tools/class/student_report.h"

#include <ctype.h>
#include <string.h>

enum { MOST_MISTAKES = 5, MOST_LINES_UNFOLDED = 8 };

static const char style[] = "<style>h2{margin-top:2rem}.scrolls{overflow-x:auto}"
                            ".unbroken{white-space:nowrap}td{vertical-align:top}svg{display:block}"
                            "li{overflow-wrap:anywhere}ul{margin:.2rem 0 .8rem}</style>\n";

static void append_link(Text *out, const char *key, const char *name) {
    text_append(out, "<a href=\"reports/");
    for (; *key; key++)
        text_printf(out, isalnum((unsigned char)*key) || strchr("_-.", *key) ? "%c" : "%%%02X",
                    (unsigned char)*key);
    text_append(out, "/report.html\">");
    html_element(out, "bdi", NULL, "%s", name);
    text_append(out, "</a>");
}

void class_page_add_student(Text *rows, const StudentResults *student) {
    text_append(rows, "<tr><td>");
    append_link(rows, student->key, student->name);
    text_append(rows, "</td>");
    LIST_FOR_EACH (result, &student->results) {
        text_append(rows, "<td class=\"number\">");
        if (result->outcome != OUTCOME_PASS)
            student_report_append_badge(rows, result);
        text_printf(
            rows, "%s %s%s</td>", result->is_late ? " <span class=\"muted\">late</span>" : "",
            result->has_score ? sheet_number(result->score).text : "", result->override ? "*" : "");
    }
    text_printf(rows, "<td class=\"number\"><b>%s</b></td></tr>\n",
                sheet_number(student->total).text);
}

// A bar for each tenth of the points, the lowest on the left.
static void append_histogram(Text *out, const Tally *tally) {
    enum { WIDTH = 11, HEIGHT = 28 };
    size_t highest = 1;
    for (int band = 0; band < TALLY_BANDS; band++)
        highest = tally->bands[band] > highest ? tally->bands[band] : highest;
    text_printf(out,
                "<svg width=\"%d\" height=\"%d\" role=\"img\" aria-label=\"Scores, from none to "
                "all\" fill=\"currentColor\">",
                TALLY_BANDS * WIDTH, HEIGHT);
    for (int band = 0; band < TALLY_BANDS; band++) {
        size_t count = tally->bands[band], height = count ? 3 + count * (HEIGHT - 3) / highest : 1;
        text_printf(out,
                    "<rect x=\"%d\" y=\"%zu\" width=\"%d\" height=\"%zu\" opacity=\"%s\">"
                    "<title>%zu with %s%d%%</title></rect>",
                    band * WIDTH, HEIGHT - height, WIDTH - 2, height, count ? ".7" : ".25", count,
                    band + 1 < TALLY_BANDS ? "from " : "", band * 10);
    }
    text_append(out, "</svg>");
}

static void append_labs(Text *out, const Tallies *tallies) {
    text_append(out, "<h2>Scores</h2><div class=\"card scrolls\"><table><tr><th>Lab</th><th "
                     "class=\"number\">Mean</th>");
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        html_element(out, "th", "number", "%s", outcome_name(outcome));
    text_append(out, "<th>0 to 100%</th></tr>\n");
    LIST_FOR_EACH (tally, tallies) {
        text_append(out, "<tr>");
        html_element(out, "td", NULL, "%s", tally->lab->lab->id);
        html_element(out, "td", "number", "%s / %s",
                     tally->scored ? sheet_number(tally->sum / (double)tally->scored).text : "-",
                     sheet_number(class_lab_max_score(tally->lab)).text);
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            html_element(out, "td", tally->outcomes[outcome] ? "number" : "number muted", "%zu",
                         tally->outcomes[outcome]);
        text_append(out, "<td>");
        append_histogram(out, tally);
        text_append(out, "</td></tr>\n");
    }
    text_append(out, "</table></div>\n");
}

static void append_mistakes(Text *out, const Tallies *tallies) {
    Text rows = {0};
    LIST_FOR_EACH (tally, tallies) {
        for (size_t i = 0; i < tally->mistakes.count && i < MOST_MISTAKES; i++) {
            const Mistake *mistake = &tally->mistakes.items[i];
            text_append(&rows, "<tr>");
            html_element(&rows, "td", "unbroken", "%s", i == 0 ? tally->lab->lab->id : "");
            html_element(&rows, "td", "unbroken", "%s", finding_id_name(mistake->id));
            text_printf(&rows, "<td class=\"number\">%zu</td><td>", mistake->students);
            append_link(&rows, mistake->example_key, mistake->example_student);
            html_element(&rows, "span", "muted", ": %s", mistake->example);
            text_append(&rows, "</td></tr>\n");
        }
    }
    if (rows.length)
        text_printf(
            out,
            "<h2>The commonest mistakes</h2><div class=\"card "
            "scrolls\"><table><tr><th>Lab</th><th>Mistake</th>"
            "<th class=\"number\">Students</th><th>For example</th></tr>\n%s</table></div>\n",
            rows.data);
    text_free(&rows);
}

static void append_attention(Text *out, const Attention *attention) {
    Text lists = {0};
    for (AttentionKind kind = 0; kind < ATTENTION_KINDS; kind++) {
        const Words *lines = &attention->lines[kind];
        if (!lines->count)
            continue;
        text_printf(&lists, "<details%s>", lines->count <= MOST_LINES_UNFOLDED ? " open" : "");
        html_element(&lists, "summary", NULL, "%s (%zu)", attention_heading(kind), lines->count);
        text_append(&lists, "<ul>\n");
        LIST_FOR_EACH (line, lines)
            html_element(&lists, "li", NULL, "%s", *line);
        text_append(&lists, "</ul></details>\n");
    }
    if (lists.length)
        text_printf(out, "<h2>To look at</h2><div class=\"card\">%s</div>\n", lists.data);
    text_free(&lists);
}

static void append_students(Text *out, const Tallies *tallies, const Text *rows) {
    text_append(out, "<h2>Students</h2><div class=\"card scrolls\"><table><tr><th>Student</th>");
    LIST_FOR_EACH (tally, tallies)
        html_element(out, "th", "number", "%s", tally->lab->lab->id);
    text_append(out, "<th class=\"number\">Total</th></tr>\n");
    text_append(out, text_string(rows));
    text_append(out, "</table><p class=\"muted\">* Set by an override. A total leaves out what is "
                     "blank.</p></div>\n");
}

void class_page_write(const Classroom *room, const char *about, const Tallies *tallies,
                      const Attention *attention, const Text *rows) {
    const char *title = room->file.title ? room->file.title : "The class";
    Text page = {0};
    html_page_begin(&page, title);
    text_append(&page, style);
    html_element(&page, "h1", NULL, "%s", title);
    html_element(&page, "p", "muted", "%s", about);
    append_labs(&page, tallies);
    append_mistakes(&page, tallies);
    append_attention(&page, attention);
    append_students(&page, tallies, rows);
    html_page_end(&page);
    store_write(&page, "index.html");
    text_free(&page);
}
