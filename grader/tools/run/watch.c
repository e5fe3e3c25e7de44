#include "tools/run/watch.h"

#include "base/clock.h"
#include "show/writers/terminal.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#define STATUS_LINE_AFTER_SECONDS 1.0
#define FIRST_NOTE_SECONDS 10.0
#define LONGEST_GAP_SECONDS 60.0

static volatile sig_atomic_t interruption;

static void note_signal(int number) {
    interruption = number;
}

static void erase_status_line(RunWatch *watch) {
    if (watch->has_status_line)
        fputs("\r\33[K", stderr);
    watch->has_status_line = false;
}

static void print_progress(const RunWatch *watch, uint64_t done, uint64_t blocks, double now) {
    char *name = xformat("%.24s", watch->kernel);
    Text line = {0};
    text_printf(&line, "cudalab: %.0f s, launch %zu, ", now - watch->start, watch->launches);
    terminal_append_safe(&line, name);
    if (blocks)
        text_printf(&line, ": %" PRIu64 "%%", (uint64_t)(100.0 * (double)done / (double)blocks));
    if (done)
        text_printf(&line, ", %.0f s left",
                    (now - watch->launch_start) * (double)(blocks - done) / (double)done);
    fputs(line.data, stderr);
    free(name), text_free(&line);
}

// A line that is rewritten in place is safe only during a launch, when the program prints nothing.
// Logs, and runs of many short launches, get a line now and then.
static void show_progress(RunWatch *watch, uint64_t done, uint64_t blocks) {
    double now = clock_seconds(), elapsed = now - watch->start;
    bool in_place = watch->is_on_terminal && now - watch->launch_start > STATUS_LINE_AFTER_SECONDS;
    if (!in_place && elapsed < watch->next_note)
        return;
    erase_status_line(watch);
    print_progress(watch, done, blocks, now);
    fputs(in_place ? "" : "\n", stderr);
    watch->has_status_line = in_place;
    watch->next_note = elapsed + (elapsed < LONGEST_GAP_SECONDS ? elapsed : LONGEST_GAP_SECONDS);
    if (watch->next_note < FIRST_NOTE_SECONDS)
        watch->next_note = FIRST_NOTE_SECONDS;
}

static bool keep_going(void *context, const char *kernel, uint64_t done, uint64_t blocks) {
    RunWatch *watch = context;
    if (kernel && watch->kernel)
        show_progress(watch, done, blocks);
    watch->has_timed_out =
        watch->seconds_allowed && watch->stopwatch.seconds > (double)watch->seconds_allowed;
    return !interruption && !watch->has_timed_out;
}

static bool before_launch(void *context, const LaunchEvent *event) {
    RunWatch *watch = context;
    watch->launches++;
    watch->launch_start = clock_seconds();
    free(watch->kernel);
    watch->kernel = xstrdup(event->kernel->name);
    watch->kernel_place = event->kernel->place;
    show_progress(watch, 0, 0);
    return true;
}

static bool after_launch(void *context, const LaunchEvent *event, SimOutcome *outcome) {
    RunWatch *watch = context;
    (void)event;
    erase_status_line(watch);
    if (outcome->status != SIM_CANCELLED) {
        free(watch->kernel);
        watch->kernel = NULL;
    }
    return true;
}

SessionHooks run_watch_start(RunWatch *watch) {
    watch->start = clock_seconds();
    watch->next_note = FIRST_NOTE_SECONDS;
    watch->is_on_terminal = isatty(STDERR_FILENO) && !equal(getenv("TERM"), "dumb");
    // A second Ctrl-C ends cudalab at once.
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return (SessionHooks){watch, before_launch, after_launch, keep_going, &watch->stopwatch};
}

int run_watch_finish(RunWatch *watch, Findings *findings) {
    erase_status_line(watch);
    if (watch->has_timed_out) {
        char *message = xformat(
            "The program was still running after %" PRIu64 " s, %s%s.", watch->seconds_allowed,
            watch->kernel ? "in the kernel " : "on the host", watch->kernel ? watch->kernel : "");
        findings_add(
            findings,
            &(Finding){
                .id = FINDING_TIMEOUT,
                .place = watch->kernel ? watch->kernel_place : (SourcePlace){0},
                .message = message,
                .help = "Look for a loop that never ends. If the work is just large, try a smaller "
                        "size, --no-check or a longer --timeout.",
                .kernel = watch->kernel});
        free(message);
    }
    free(watch->kernel);
    watch->kernel = NULL;
    return interruption;
}
