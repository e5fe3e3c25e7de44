// The host buffers that an entry point is called with. Each ends just before an unmapped page, and
// the slack on either side holds a known byte, so that an overrun faults or shows.
#pragma once

#include "host/runtime/link.h"

typedef struct {
    const char *name;
    uint64_t address, size; // in the program; 0 for an argument that is no buffer
    uint8_t *bytes;
    SharedPages pages;
    CallSite written_at; // by the last copy into it
} HostArray;

typedef struct {
    HostArray items[SESSION_MAX_ARGUMENTS];
    size_t count;
} HostArguments;

// Maps the current call's buffers and fills in its values. False if the session is over.
bool arguments_prepare(Session *session, EntryCall *entry);
// After the entry point has returned: checks the buffers and copies the results back.
void arguments_collect(Session *session);
void arguments_release(Session *session);

// The buffer that the address is in or has presumably overrun; else NULL.
HostArray *argument_near(Session *session, uint64_t address);
HostArray *argument_at(Session *session, uint64_t address);
// An out-of-bounds for host code that used this address.
Finding explain_argument_overrun(Session *session, const HostArray *argument, uint64_t address,
                                 bool is_write);
