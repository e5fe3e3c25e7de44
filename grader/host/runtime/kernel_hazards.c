// A launch's footprints as hazards. Kernels in different streams may order their work themselves,
// by a lock or a flag: one that polls what another has signalled comes after it, from that poll on.
#include "host/runtime/state.h"

#define MAX_FLAG_BYTES 8

// The last work in its stream that the hazard's bytes announce to a kernel that polls them; or 0.
static uint64_t announced_tick(const Hazard *old, const SimFootprint *new, bool has_waited) {
    const SimTouch *touches = new->touches;
    if (old->kernel) {
        bool signals = old->use == USE_ATOMIC || old->use == USE_SIGNAL;
        // Without a fence it announces only the work before its own.
        return signals && (old->has_fence || has_waited) ? old->moment.tick - !old->has_fence : 0;
    }
    // A copy can raise a flag. If the kernel writes there too, it was to be a starting value.
    bool raises_flag = old->use == USE_WRITE &&
                       old->touch.end - old->touch.start <= MAX_FLAG_BYTES &&
                       !touches_overlap(&old->touch, &touches[SIM_TOUCH_ATOMIC]) &&
                       !touches_overlap(&old->touch, &touches[SIM_TOUCH_SIGNALLED]);
    return raises_flag ? old->moment.tick : 0;
}

// What that work had waited for is no longer known, so all that its stream has waited for counts.
static void come_after(Session *session, Stream *stream, Moment moment) {
    Clock *clock = &stream->clock;
    uint64_t known = moment.slot < clock->count ? clock->items[moment.slot] : 0;
    clock_join(clock, &session->streams.slots.items[moment.slot]->clock);
    clock->items[moment.slot] = larger_of(known, moment.tick);
}

static void receive_signals(const Request *request, const SimOutcome *outcome) {
    LIST_FOR_EACH (footprint, &outcome->footprints) {
        const SimTouch *polled = &footprint->touches[SIM_TOUCH_POLLED];
        if (!polled->bits || footprint->buffer->is_freed)
            continue;
        LIST_FOR_EACH (old, &allocation_of(request->session, footprint->buffer)->hazards.pending) {
            if (clock_has_seen(&request->stream->clock, old->moment))
                continue;
            spending_add(request->session, WORK_LAUNCHING,
                         (polled->end - polled->start) / SIM_BYTES_PER_INSTRUCTION);
            Moment announced = {old->moment.slot,
                                announced_tick(old, footprint, outcome->has_waited)};
            if (announced.tick && touches_overlap(&old->touch, polled))
                come_after(request->session, request->stream, announced);
        }
    }
}

static void add_touches(const Request *request, const SimKernelInfo *kernel, SimOutcome *outcome,
                        SimTouchKind first, SimTouchKind end) {
    static const Use uses[SIM_TOUCH_KINDS] = {[SIM_TOUCH_READ] = USE_READ,
                                              [SIM_TOUCH_WRITTEN] = USE_WRITE,
                                              [SIM_TOUCH_ATOMIC] = USE_ATOMIC,
                                              [SIM_TOUCH_POLLED] = USE_POLL,
                                              [SIM_TOUCH_SIGNALLED] = USE_SIGNAL,
                                              [SIM_TOUCH_READ_AFTER_POLL] = USE_READ,
                                              [SIM_TOUCH_WRITTEN_AFTER_POLL] = USE_WRITE};
    LIST_FOR_EACH (footprint, &outcome->footprints) {
        for (SimTouchKind kind = first; kind < end && !footprint->buffer->is_freed; kind++) {
            SimTouch *touch = &footprint->touches[kind];
            bool is_flag =
                touch->end - touch->start <= MAX_FLAG_BYTES &&
                (kind == SIM_TOUCH_SIGNALLED || (kind == SIM_TOUCH_POLLED && outcome->has_waited));
            hazards_add(request, allocation_of(request->session, footprint->buffer),
                        (Hazard){.use = uses[kind],
                                 .touch = *touch,
                                 .kernel = kernel->name,
                                 .may_signal_host = kernel->has_system_scope || is_flag,
                                 .has_fence = kernel->has_fence});
            touch->bits = NULL;
        }
    }
}

void hazards_add_launch(const Request *request, const SimKernelInfo *kernel, SimOutcome *outcome) {
    add_touches(request, kernel, outcome, SIM_TOUCH_READ, SIM_TOUCH_ATOMIC);
    receive_signals(request, outcome);
    add_touches(request, kernel, outcome, SIM_TOUCH_ATOMIC, SIM_TOUCH_KINDS);
}
