// A CUDA program, from its source to a running session: builds it, reads its symbols and starts it,
// on the simulator or on a GPU.
#pragma once

#include "host/build/build.h"
#include "host/gpu/backend.h"

// A zeroed one can be closed.
typedef struct {
    Build build;
    // With the program, its symbols and the GPU filled in. Each start takes it as it then is.
    SessionConfig config;
    Session *session;    // NULL while it does not run
    GpuBackend *backend; // private
} HostProgram;

// Builds `request` for `gpu`, which is NULL for the simulator and decides the request's target.
// Without a request, `config->program` is built already. The caller closes `program` whatever the
// status; what the arguments point to must last until then.
BuildStatus host_program_open(HostProgram *program, const Gpu *gpu, const BuildRequest *request,
                              const SessionConfig *config);
void host_program_close(HostProgram *program);

// The session, which this starts unless there is one.
Session *host_program_start(HostProgram *program);
// Ends the session, if there is one, so that the next start is afresh.
void host_program_stop(HostProgram *program);
