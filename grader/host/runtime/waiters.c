#include "host/runtime/waiters.h"

#include "host/runtime/state.h"

#include <string.h>

// How long the host may compute, or spin, before it writes what a kernel waits for.
#define PATIENCE_CPU_SECONDS 10

static bool keep_polls(Waiters *waiters, SimOutcome *outcome) {
    size_t known = waiters->polled.count;
    LIST_FOR_EACH (footprint, &outcome->footprints) {
        SimTouch *touch = &footprint->touches[SIM_TOUCH_POLLED];
        if (!touch->bits || footprint->buffer->is_freed)
            continue;
        size_t size = touch->end - touch->start;
        LIST_PUSH(&waiters->polled,
                  (Polled){footprint->buffer->address, *touch,
                           memcpy(xmalloc(size), footprint->buffer->bytes + touch->start, size)});
        touch->bits = NULL;
    }
    return waiters->polled.count > known;
}

bool waiters_add(const Request *request, const char *kernel, SimOutcome *outcome) {
    Session *session = request->session;
    Waiters *waiters = &session->waiters;
    Findings *findings = &session->result.findings;
    if (outcome->status != SIM_TIMED_OUT || !outcome->findings.count ||
        LIST_LAST(&outcome->findings)->id != FINDING_TIMEOUT || !keep_polls(waiters, outcome))
        return false;
    for (size_t i = 0; i + 1 < outcome->findings.count; i++)
        report(session, request->site, outcome->findings.items[i]);
    if (!waiters->moments.count) {
        waiters->kernel = kernel;
        waiters->site = request->site;
        waiters->finding = findings->count;
        waiters->cpu_seconds = session->spending.cpu_seconds;
    }
    LIST_PUSH(&waiters->moments, request->stream->latest);
    findings_add(findings, LIST_LAST(&outcome->findings));
    findings_free(&outcome->findings);
    return true;
}

bool waiters_hold_up(const Session *session, const Clock *clock) {
    LIST_FOR_EACH (moment, &session->waiters.moments)
        if (clock_has_seen(clock, *moment))
            return true;
    return false;
}

static bool has_changed(Session *session, const Polled *polled) {
    const SimBuffer *buffer = sim_buffer_at(session->device, polled->address);
    const SimTouch *touch = &polled->touch;
    if (!buffer || buffer->is_freed || buffer->address != polled->address ||
        buffer->size < touch->end)
        return false;
    spending_add(session, WORK_LAUNCHING, (touch->end - touch->start) / SIM_BYTES_PER_INSTRUCTION);
    if (!memcmp(buffer->bytes + touch->start, polled->bytes, touch->end - touch->start))
        return false;
    for (uint64_t at = touch->start; at < touch->end; at++)
        if (sim_touch_has(touch, at) && buffer->bytes[at] != polled->bytes[at - touch->start])
            return true;
    return false;
}

static bool is_answered(Session *session) {
    LIST_FOR_EACH (polled, &session->waiters.polled)
        if (has_changed(session, polled))
            return true;
    return false;
}

void waiters_look(Session *session) {
    const Waiters *waiters = &session->waiters;
    if (waiters->moments.count &&
        (is_answered(session) ||
         session->spending.cpu_seconds > waiters->cpu_seconds + PATIENCE_CPU_SECONDS))
        waiters_end_as_unsupported(session);
}

// Another thread of the host's might yet have written.
void waiters_give_up(Session *session) {
    if (!session->waiters.moments.count)
        return;
    if (session->caller.has_other_threads || is_answered(session))
        waiters_end_as_unsupported(session);
    session_end(session, SESSION_STOPPED);
    waiters_free(&session->waiters);
}

// What was found since may only follow from the kernel's being cut short.
void waiters_end_as_unsupported(Session *session) {
    Waiters *waiters = &session->waiters;
    Findings *findings = &session->result.findings, earlier = {0};
    for (size_t i = 0; i < waiters->finding && i < findings->count; i++)
        findings_add(&earlier, &findings->items[i]);
    findings_free(findings);
    *findings = earlier;
    report_unsupported(session, waiters->site,
                       say(session,
                           "a kernel, here %s, that waits for the host or for work that "
                           "is started after it",
                           waiters->kernel));
    waiters_free(waiters);
}

void waiters_free(Waiters *waiters) {
    LIST_FOR_EACH (polled, &waiters->polled) {
        free(polled->touch.bits);
        free(polled->bytes);
    }
    LIST_FREE(&waiters->polled);
    LIST_FREE(&waiters->moments);
}
