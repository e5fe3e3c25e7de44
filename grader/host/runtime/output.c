#include "host/runtime/output.h"

#include "host/runtime/endings.h"
#include "host/runtime/state.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_PENDING_BYTES (64 << 20)

static void append_capped(Session *session, Text *text, const char *bytes, size_t size) {
    size_t limit = session->config.limits.output_bytes;
    size_t room = !limit ? size : text->length < limit ? limit - text->length : 0;
    session->result.output_was_dropped |= size > room;
    if (room && size)
        text_append_bytes(text, bytes, smaller_of(size, room));
}

uint64_t output_host_bytes(const Session *session) {
    const Output *output = &session->output;
    return output->captured_bytes - smaller_of(output->kernel_bytes, output->captured_bytes);
}

void output_capture(Session *session, bool is_error_stream, const char *bytes, size_t size) {
    SessionResult *result = &session->result;
    append_capped(session, is_error_stream ? &result->error_output : &result->output, bytes, size);
    session->output.captured_bytes += size;
    uint64_t flood = session->config.limits.output_flood_bytes;
    if (flood && output_host_bytes(session) > flood && !session->is_over)
        end_for_flood(session);
}

size_t output_room_for_kernel(const Session *session) {
    const Output *output = &session->output;
    size_t limit = session->config.limits.output_bytes;
    size_t used = output->pending_bytes + (limit ? output->kernel_bytes : 0);
    limit = limit ? limit : MAX_PENDING_BYTES;
    return used < limit ? limit - used : 1; // 0 would mean no limit
}

void output_hold(Session *session, PendingPrint print, SimOutcome *outcome) {
    session->result.output_was_dropped |= outcome->output_was_dropped;
    if (!outcome->output.length && !outcome->error_output.length)
        return;
    print.text = outcome->output;
    print.error_text = outcome->error_output;
    outcome->output = outcome->error_output = (Text){0};
    session->output.pending_bytes += print.text.length + print.error_text.length;
    LIST_PUSH(&session->output.pending, print);
}

// Through the program's own stdio, so that it falls in order with what the host prints.
static void print_in_program(Session *session, int fd, const Text *text) {
    session->output.kernel_bytes += text->length;
    for (size_t done = 0, now; done < text->length; done += now) {
        now = smaller_of(text->length - done, WINDOW_BYTES);
        Action action = {.kind = ACTION_PRINT, .value = (uint32_t)fd, .size = now};
        memcpy(link_act_in_window(session, action), text->data + done, now);
    }
}

static void discard(Output *output, PendingPrint *print) {
    output->pending_bytes -= print->text.length + print->error_text.length;
    text_free(&print->text);
    text_free(&print->error_text);
}

void output_release(Session *session, const Clock *clock) {
    Output *output = &session->output;
    size_t kept = 0;
    LIST_FOR_EACH (print, &output->pending) {
        if (!clock_has_seen(clock, print->moment)) {
            output->pending.items[kept++] = *print;
            continue;
        }
        print_in_program(session, STDOUT_FILENO, &print->text);
        print_in_program(session, STDERR_FILENO, &print->error_text);
        if (!session->config.inherit_streams)
            append_capped(session, &session->result.kernel_output, print->text.data,
                          print->text.length);
        discard(output, print);
    }
    output->pending.count = kept;
}

// A program that was stopped had no chance to synchronise, and its printf helps to find the cause.
static void show_anyway(Session *session, const PendingPrint *print) {
    SessionResult *result = &session->result;
    if (session->config.inherit_streams) {
        fwrite(text_string(&print->text), 1, print->text.length, stdout);
        fflush(stdout);
        return;
    }
    append_capped(session, &result->output, print->text.data, print->text.length);
    append_capped(session, &result->kernel_output, print->text.data, print->text.length);
    append_capped(session, &result->error_output, print->error_text.data, print->error_text.length);
}

static void report_unflushed(Session *session, const PendingPrint *print) {
    const char *ending = session->call ? say(session, "%s returned", session->call->entry_point)
                                       : "the program ended";
    report(session, print->site,
           (Finding){
               .id = FINDING_MISSING_SYNC,
               .kernel = print->kernel,
               .message = say(session,
                              "%s called printf, but %s without waiting for the GPU, so the text "
                              "had not appeared yet.",
                              print->kernel, ending),
               .help = "A launch returns at once, and a kernel's text reaches the screen only when "
                       "the host waits for the device. Wait for it after the launch."});
}

static void report_dropped(Session *session) {
    size_t limit = session->config.limits.output_bytes;
    report(session, 0,
           (Finding){.id = FINDING_OUTPUT_LIMIT,
                     .severity = SEVERITY_ADVICE,
                     .message = say(session, "Output past the first %s was dropped.",
                                    say_bytes(session, limit ? limit : MAX_PENDING_BYTES)),
                     .help = "To see what matters, print for a few threads or elements only."});
}

void output_conclude(Session *session) {
    Output *output = &session->output;
    const SessionResult *result = &session->result;
    bool has_ended_well =
        result->end == SESSION_RETURNED ||
        (!session->call && result->end == SESSION_EXITED && process_succeeded(&result->process));
    bool was_stopped = result->end == SESSION_STOPPED;
    LIST_FOR_EACH (print, &output->pending) {
        if (has_ended_well && print->text.length && !session->config.unchecked)
            report_unflushed(session, print);
        if (was_stopped)
            show_anyway(session, print);
        discard(output, print);
    }
    output->pending.count = 0;
    if (result->output_was_dropped && !findings_find(&result->findings, FINDING_OUTPUT_LIMIT))
        report_dropped(session);
}

void output_free(Output *output) {
    LIST_FOR_EACH (print, &output->pending)
        discard(output, print);
    LIST_FREE(&output->pending);
}
