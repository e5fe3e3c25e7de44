#include "speed/timing.h"

static int compare_seconds(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int compare_starts(const void *left, const void *right) {
    return compare_seconds(&((const TraceTime *)left)->start, &((const TraceTime *)right)->start);
}

double timing_busy_seconds(const Trace *trace) {
    LIST(TraceTime) spans = {0};
    LIST_FOR_EACH (launch, &trace->launches)
        LIST_PUSH(&spans, launch->time);
    LIST_FOR_EACH (copy, &trace->copies)
        if (copy->direction == COPY_SET || copy->direction == COPY_DEVICE_TO_DEVICE)
            LIST_PUSH(&spans, copy->time);
    if (spans.count)
        qsort(spans.items, spans.count, sizeof *spans.items, compare_starts);

    double busy = 0, counted_until = 0;
    LIST_FOR_EACH (span, &spans) {
        if (span->end <= counted_until)
            continue;
        busy += span->end - (span->start > counted_until ? span->start : counted_until);
        counted_until = span->end;
    }
    LIST_FREE(&spans);
    return busy;
}

double timing_copy_seconds(const Trace *trace) {
    double seconds = 0;
    LIST_FOR_EACH (copy, &trace->copies)
        if (copy->direction == COPY_DEVICE_TO_DEVICE)
            seconds += copy->time.end - copy->time.start;
    return seconds;
}

Timing timing_of(double *seconds, size_t count) {
    qsort(seconds, count, sizeof *seconds, compare_seconds);
    return (Timing){(seconds[(count - 1) / 2] + seconds[count / 2]) / 2, seconds[0],
                    seconds[count - 1]};
}
