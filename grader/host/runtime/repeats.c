#include "host/runtime/repeats.h"

#include "host/runtime/state.h"

#include <string.h>

// Watching costs more than a launch below this many warp instructions.
enum { MIN_INSTRUCTIONS = 2000 };

bool repeats_are_unsafe_in(const char *ptx, size_t length) {
    static const char *const signs[] = {"%clock", "%globaltimer", "malloc", "free",
                                        "tex.",   "tld4",         "suld.",  "sust."};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        for (const char *at = ptx;
             (at = memmem(at, length - (size_t)(at - ptx), signs[i], strlen(signs[i]))); at++)
            if (at == ptx || strchr(" \t\n,{;", at[-1]))
                return true;
    return false;
}

void repeats_forget(Repeats *repeats) {
    text_free(&repeats->request);
    sim_outcome_free(&repeats->outcome);
    repeats->state = REPEAT_NOTHING;
}

static SimTouch copy_touch(SimTouch touch) {
    size_t bytes = touch_bitmap_bytes(&touch);
    if (touch.bits)
        touch.bits = memcpy(xmalloc(bytes), touch.bits, bytes);
    return touch;
}

static SimOutcome copy_outcome(const SimOutcome *original, bool with_footprints) {
    SimOutcome copy = {.instructions = original->instructions};
    LIST_FOR_EACH (line, &original->lines)
        LIST_PUSH(&copy.lines, *line);
    for (size_t i = 0; with_footprints && i < original->footprints.count; i++) {
        SimFootprint footprint = original->footprints.items[i];
        for (SimTouchKind kind = 0; kind < SIM_TOUCH_KINDS; kind++)
            footprint.touches[kind] = copy_touch(footprint.touches[kind]);
        LIST_PUSH(&copy.footprints, footprint);
    }
    return copy;
}

bool repeats_answer(const Request *request, SimLaunch *launch, SimOutcome *outcome) {
    Session *session = request->session;
    Repeats *repeats = &session->repeats;
    if (!session->config.skips_repeats || repeats->is_unsafe)
        return false;
    if (repeats->request.length != request->payload_size ||
        memcmp(repeats->request.data, request->payload, request->payload_size) != 0) {
        repeats_forget(repeats);
        text_append_bytes(&repeats->request, request->payload, request->payload_size);
    }
    if (repeats->state == REPEAT_SEEN) {
        repeats->state = REPEAT_WATCHING;
        launch->footprint_all = true;
    }
    if (repeats->state != REPEAT_HARMLESS)
        return false;
    *outcome = copy_outcome(&repeats->outcome, launch->footprint_all || launch->footprint_sample);
    repeats->seconds_saved += repeats->seconds;
    return true;
}

// The host's writes to managed and pinned memory are not seen.
static bool can_be_repeated(const SimOutcome *outcome) {
    LIST_FOR_EACH (footprint, &outcome->footprints) {
        const SimTouch *touches = footprint->touches;
        for (SimTouchKind kind = SIM_TOUCH_ATOMIC; kind < SIM_TOUCH_KINDS; kind++)
            if (touches[kind].bits)
                return false;
        if (buffer_is_host_visible(footprint->buffer) ||
            touches_overlap(&touches[SIM_TOUCH_READ], &touches[SIM_TOUCH_WRITTEN]))
            return false;
    }
    return outcome->status == SIM_COMPLETED && !outcome->output.length &&
           !outcome->error_output.length && !outcome->output_was_dropped;
}

void repeats_learn(Session *session, const SimOutcome *outcome, double seconds) {
    Repeats *repeats = &session->repeats;
    if (repeats->state == REPEAT_NOTHING && repeats->request.length)
        repeats->state = outcome->instructions < MIN_INSTRUCTIONS ? REPEAT_REFUSED : REPEAT_SEEN;
    if (repeats->state != REPEAT_WATCHING)
        return;
    repeats->state = can_be_repeated(outcome) ? REPEAT_HARMLESS : REPEAT_REFUSED;
    if (repeats->state == REPEAT_HARMLESS)
        repeats->outcome = copy_outcome(outcome, true);
    repeats->seconds = seconds;
}
