// One running program and the device that serves it. Start it, call its entry points or run its
// main(), and read what happened. A session belongs to one thread; many may run side by side.
#pragma once

#include "device/advice/profile.h"
#include "device/record/record.h"
#include "host/debuginfo/symbols.h"
#include "host/predict/card.h"
#include "host/runtime/trace.h"
#include "host/sandbox/process.h"
#include "host/sandbox/stopwatch.h"

typedef struct Session Session;

// ---- Hooks ----

typedef struct {
    Session *session;
    SimDevice *device;
    const SimKernelInfo *kernel;
    SimLaunch *launch;   // `before_launch` may change it: observer, budget, ...
    uint8_t *parameters; // what launch->parameters points to; it may change these too
    CallSite site;
    size_t index; // among this call's launches
} LaunchEvent;

// Each may be NULL. Only `keep_going` is called with a GPU.
typedef struct {
    void *context;
    // For launches that are valid. Returning false ends the program as SESSION_STOPPED.
    bool (*before_launch)(void *context, const LaunchEvent *event);
    // It may change the outcome's findings, which the session then takes over. A launch that the
    // observer cancelled ends the program as SESSION_STOPPED, as does returning false.
    bool (*after_launch)(void *context, const LaunchEvent *event, SimOutcome *outcome);
    // About ten times a second; returning false ends the program as SESSION_CANCELLED. Between
    // launches `kernel` is NULL and the counts are 0.
    bool (*keep_going)(void *context, const char *kernel, uint64_t blocks_done, uint64_t blocks);
    // Gets the time of the current call, its kernels included, before each `keep_going`.
    FairStopwatch *stopwatch;
} SessionHooks;

// For a program that is linked with NVIDIA's runtime. Its part in the program is described in
// client/harness.h.
typedef struct {
    void *context;
    // Gets the bytes of each cudalab_send_record, which are untrusted, and adds to the result's
    // trace and findings. Returns false if they are malformed. Setting the result's
    // `failure`, here or in `finish`, ends the session as SESSION_BROKEN.
    bool (*receive)(void *context, Session *session, CallSite site, const void *bytes, size_t size);
    // May be NULL. After each call, before the session says how the program ended.
    void (*finish)(void *context, Session *session);
} SessionBackend;

// ---- Starting ----

// Zero means no limit. All but the memory limits apply to each session_call by itself.
typedef struct {
    double cpu_seconds;    // of the program's host code
    double wall_seconds;   // that it sleeps or blocks, but not for an answer of ours
    uint64_t instructions; // SimLaunch's budget; all of the simulator's work may be twice as much
    uint64_t calls;        // CUDA calls
    // Captured output is dropped past `output_bytes`, with output-limit as advice. Past
    // `output_flood_bytes` of the host's output, that is an error and ends the program.
    size_t output_bytes;
    uint64_t output_flood_bytes;
    uint64_t host_memory_bytes;
    uint64_t device_memory_bytes; // with pinned memory; an allocation past it is memory-limit
} SessionLimits;

// All that it points to must outlive the session. Only `toolchain` and `program` are required.
typedef struct {
    const Toolchain *toolchain;
    const char *program;
    Symbols *symbols;               // of `program`; without them, host findings have no lines
    const char *const *arguments;   // argv, from argv[0], NULL-terminated
    const char *const *environment; // as in ProcessSpec
    const Confinement *confinement; // NULL for none; the client libraries are added to it
    bool inherit_streams;           // the grader's standard streams, instead of capturing
    const char *folder;             // where a confined program starts and may write, or NULL
    const Text *input;              // its standard input, or NULL for none

    const SessionBackend *backend; // NULL for the simulator
    const SimLimits *device;       // NULL for the default
    const Card *card;              // for which the simulator predicts times, or NULL
    int threads;
    bool unchecked;     // as in SimConfig; also no missing-sync and no races between streams
    bool skips_repeats; // see repeats.h; not with hooks that observe or change launches

    // Judge a lab's entry points, not a free-standing program: the first error but a leak or a
    // bad-free ends the program, a failed call is an error even if the program notices it, and
    // unset memory reads as SESSION_UNSET_PATTERN. docs/running/runtime.md has the details.
    bool is_lab;
    // For main(), what a SessionCall says of an entry point.
    bool forbids_leaks;
    Record *record;

    SessionLimits limits;
    SessionHooks hooks;
} SessionConfig;

// Never NULL, and does not wait. What goes wrong shows in the first result.
Session *session_start(const SessionConfig *config);
// Ends the program if it still runs.
void session_free(Session *session);

// ---- Running ----

typedef enum {
    VALUE_VOID,
    VALUE_INT32, // signed or not
    VALUE_INT64, // signed or not: size_t
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_BUFFER, // a host pointer
    VALUE_STRUCT, // by value
    VALUE_INT8,   // these two only as a struct's members: by themselves, they are widened
    VALUE_INT16,
} ValueType;

#define SESSION_MAX_MEMBERS 32

typedef enum { START_UNSET, START_ZEROED, START_COPIED } ArrayStart;

// For a buffer that the entry point gets in device memory, in a call that `lends`.
typedef struct {
    size_t room; // bytes that are allocated, at least the buffer's; 0 for a host pointer
    uint32_t element_bytes;
    ArrayStart start;
    size_t source;  // the argument that it is copied from, or else its own index
    bool must_stay; // a change to it is a wrong-result; on the simulator only
} DeviceArray;

typedef struct {
    ValueType type;
    bool is_const; // a buffer whose change is a wrong-result
    int64_t integer;
    double real;

    // The program gets a copy of these bytes, with guards around it. Unless it `is_const`, the
    // copy's contents come back here when the entry point returns.
    void *data;
    size_t bytes;
    const char *name; // the parameter's, for findings
    DeviceArray device;

    // A struct is given like a constant buffer, and with its first members, in order.
    size_t alignment;
    uint8_t members[SESSION_MAX_MEMBERS]; // ValueTypes
} SessionValue;

#define SESSION_MAX_ARGUMENTS 16

typedef struct {
    const char *entry_point;
    SourcePlace place; // of its definition: blamed when no line of it is
    const SessionValue *arguments;
    size_t argument_count;
    ValueType returns;    // a struct comes back in the last of the arguments, which is not passed
    bool may_keep_memory; // device memory that is left allocated is no leak
    bool keeps_buffers;   // for the next call: fresh pages cost seconds for each gigabyte

    // The harness makes the device arrays, waits for the device afterwards, and fetches them. The
    // program must be linked with a shared CUDA runtime.
    bool lends;
    bool is_kernel; // then the entry point is launched, in this shape
    Dim3 grid, block;
    uint32_t shared_bytes;

    // Makes the nth (from 1; 0 for none) call of a kind fail. Once that has happened, the only
    // finding is unchecked-error, unless the program prints something and exits non-zero or aborts.
    CallKind fail_kind;
    uint64_t fail_nth;

    Record *record; // to which the simulator adds the call's copies and launches; may be NULL
} SessionCall;

typedef enum {
    SESSION_RETURNED,  // from the entry point: the only end that allows another call
    SESSION_EXITED,    // see process.exit_status; from an entry point, this is a `crash`
    SESSION_CRASHED,   // a finding says how
    SESSION_STOPPED,   // at an error, a limit or something unsupported, or by a launch hook
    SESSION_CANCELLED, // by keep_going
    SESSION_BROKEN,    // our fault or the machine's: see `failure`
} SessionEnd;

// In a lab, each aligned four bytes of unset device memory reach the host as this, which is a NaN
// as a float and, twice, as a double. Fresh host memory starts out filled with it.
#define SESSION_UNSET_PATTERN 0x7ffda5a5u

typedef struct {
    SessionEnd end;
    SessionValue value;    // what the entry point returned
    ProcessResult process; // unless it returned
    CallSite exit_site;    // of its call of exit(), if it made one
    const char *failure;

    Findings findings; // in the order they were met
    // In a lab: errors to report only if the pattern reaches a result. The first are kernels'
    // uninitialized-reads. The second name copies of bytes that nothing ever wrote.
    Findings unset_causes, never_written;
    bool injected_failure; // the call that was to fail was reached

    Text output, error_output; // the program's streams; kernels' printf arrives at synchronisation
    Text kernel_output;        // the part of `output` that kernels printed
    bool output_was_dropped;

    Trace trace;
    Profile profile;               // of the simulator's launches
    KernelPredictions predictions; // with a card; in order of first launch
    bool has_asked_for_time;       // between two of the simulator's events
} SessionResult;

// Each result belongs to the session and is replaced by the next. The caller may take a part of it
// by copying that and zeroing the original. Once the program has ended, further calls give
// SESSION_BROKEN.
SessionResult *session_call(Session *session, const SessionCall *call);
SessionResult *session_run_main(Session *session);

// For hooks and back ends: the result so far.
SessionResult *session_result(Session *session);
// Whether memory that is left allocated is a finding.
bool session_seeks_leaks(const Session *session);
// These take effect at once, for the next call or launch.
void session_set_hooks(Session *session, const SessionHooks *hooks);
// What the program's host code spent on the last call, computing or waiting of its own accord. A
// busy machine adds nothing, and a call's last moments count towards the next. Only for a session
// with a limit on CPU time.
double session_host_seconds(const Session *session);
void session_set_limits(Session *session, const SessionLimits *limits);

// ---- Names and lines: the first question about each costs milliseconds ----

SourcePlace session_place(Session *session, CallSite site);
// The program's name for what this call allocated, or NULL.
const char *session_allocation_name(Session *session, CallSite site);
SimBufferStory session_describe_buffer(Session *session, const SimBuffer *buffer);
// NULL with a GPU.
SimDevice *session_device(Session *session);
