// What the program prints, and kernels' printf, which waits for the host to synchronise.
#pragma once

#include "host/runtime/streams.h"

typedef struct {
    Moment moment;
    Text text, error_text;
    CallSite site;
    const char *kernel;
} PendingPrint;

typedef struct {
    LIST(PendingPrint) pending;
    size_t pending_bytes;
    uint64_t captured_bytes, kernel_bytes; // in this call, dropped ones included
} Output;

void output_capture(Session *session, bool is_error_stream, const char *bytes, size_t size);
// How much the host code has printed in this call.
uint64_t output_host_bytes(const Session *session);

// How much a launch may print.
size_t output_room_for_kernel(const Session *session);
// Takes the outcome's texts.
void output_hold(Session *session, PendingPrint print, SimOutcome *outcome);
// Prints what the work up to `clock` printed.
void output_release(Session *session, const Clock *clock);
// At the end of a call or the program: reports output that was dropped or never arrived.
void output_conclude(Session *session);
void output_free(Output *output);
