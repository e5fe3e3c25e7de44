#include "student/watch_view.h"

#include "report/verdicts.h"
#include "student/hints.h"
#include "student/progress_view.h"

static void append_status(Text *out, const Terminal *terminal, const Verdict *verdict) {
    report_verdict_table(out, terminal, &(Verdicts){(Verdict *)verdict, 1, 1});
}

// One cause at a time, so that it is still on the screen when the page ends.
static void append_first_finding(Text *out, const Terminal *terminal, const Verdict *verdict) {
    Verdict first = *verdict;
    first.findings.count = verdict->findings.count > 0;
    report_verdict_details(out, terminal, &first);
    append_status(out, terminal, verdict);
    size_t more = verdict->findings.count - first.findings.count;
    if (more)
        text_printf(out, "Press m for %zu more %s.\n", more, more == 1 ? "finding" : "findings");
}

static void append_moving_on(Text *out, const Terminal *terminal, const Progress *progress,
                             const Verdict *verdict, size_t next) {
    text_append(out, "\n");
    hints_append_learned(out, terminal, verdict->lab);
    text_append(out, "\n");
    if (progress->standings.items[next].status != STATUS_PASS)
        progress_append_next_step(out, terminal, progress, next);
    else if (progress->standings.count > 1)
        progress_append_farewell(out, terminal);
}

void watch_append_page(Text *out, const Terminal *terminal, const Progress *progress,
                       WatchPage page, const Verdict *verdict, size_t next) {
    if (page == PAGE_LABS) {
        progress_append_table(out, terminal, progress);
        return;
    }
    if (verdict->status == STATUS_TODO) {
        append_status(out, terminal, verdict);
        text_append(out, "\n");
        progress_append_next_step(out, terminal, progress, next);
    } else if (page == PAGE_FULL) {
        report_text(out, terminal, &(Verdicts){(Verdict *)verdict, 1, 1});
    } else {
        append_first_finding(out, terminal, verdict);
    }
    if (verdict->status == STATUS_PASS)
        append_moving_on(out, terminal, progress, verdict, next);
    text_append(out, "\n");
}

void watch_append_footer(Text *out, const Terminal *terminal, const Progress *progress,
                         size_t current, bool has_keys) {
    text_append(out, "Watching ");
    terminal_append_inked(out, terminal, INK_BOLD, "%s", progress->standings.items[current].lab->id);
    text_append(out, "  ");
    progress_append_bar(out, terminal, progress);
    text_append(out, "\n");
    if (has_keys) {
        terminal_append_inked(out, terminal, INK_DIM,
                              "h hint   m more   l labs   n next lab   r grade again   q quit");
        text_append(out, "\n");
    }
}
