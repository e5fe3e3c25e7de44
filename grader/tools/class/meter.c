#include "tools/class/meter.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { SECONDS_BETWEEN_LINES = 10 };

static void append_duration(Text *line, double seconds) {
    long minutes = lround(seconds / 60);
    if (seconds < 90)
        text_printf(line, "%.0f s", ceil(seconds));
    else if (minutes < 90)
        text_printf(line, "%ld min", minutes);
    else
        text_printf(line, "%ld h %ld min", minutes / 60, minutes % 60);
}

static void print(const Meter *meter, Text *line, bool is_last) {
    if (meter->is_terminal)
        fprintf(stderr, "\r%-64s%s", line->data, is_last ? "\n" : "");
    else
        fprintf(stderr, "%s\n", line->data);
    text_free(line);
}

Meter meter_start(size_t total) {
    Meter meter = {total, clock_seconds(), -INFINITY, isatty(STDERR_FILENO)};
    Text line = {0};
    text_printf(&line, "Grading %zu distinct file%s", total, total == 1 ? "" : "s");
    print(&meter, &line, false);
    return meter;
}

void meter_show(Meter *meter, size_t done) {
    double now = clock_seconds();
    if (done == 0 || done >= meter->total ||
        (!meter->is_terminal && now - meter->last_shown < SECONDS_BETWEEN_LINES))
        return;
    meter->last_shown = now;
    Text line = {0};
    text_printf(&line, "Graded %zu of %zu files, about ", done, meter->total);
    append_duration(&line, (now - meter->start) * (double)(meter->total - done) / (double)done);
    text_append(&line, " left");
    print(meter, &line, false);
}

void meter_finish(Meter *meter, size_t done) {
    Text line = {0};
    text_printf(&line, "Graded %zu of %zu files in ", done, meter->total);
    append_duration(&line, clock_seconds() - meter->start);
    print(meter, &line, true);
}
