// The ways in which a program ends early, and their findings.
#pragma once

#include "host/runtime/spending.h"

void end_as_broken(Session *session, const char *why);
// It sent something that the client libraries never send.
void end_for_nonsense(Session *session);
void end_for_cpu_time(Session *session, CallSite site);
void end_for_wall_time(Session *session);
// `kind` is what most of the work was.
void end_for_too_much_work(const Request *request, WorkKind kind);
void end_for_too_many_calls(const Request *request);
void end_for_host_memory(Session *session, CallSite site);
void end_for_flood(Session *session);

// Once the process is gone: explains an end that nothing has explained yet.
void explain_process_end(Session *session);

cudaError_t serve_fatal(Request *request);
cudaError_t serve_exiting(Request *request);
cudaError_t serve_unsupported(Request *request);
