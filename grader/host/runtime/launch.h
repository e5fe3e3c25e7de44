// Kernel launches: whether the device would take one (launch_limits.c), and running it (launch.c).
#pragma once

#include "host/runtime/kernels.h"

// Reports an invalid-launch and returns the device's error, or cudaSuccess.
cudaError_t launch_check(const Request *request, const Kernel *kernel, const LaunchRequest *launch);

cudaError_t serve_launch(Request *request);
// Adds a launch that was made to fail to the trace.
void launch_trace_refused(Request *request);

// The simulator's hook; the context is the session.
bool launch_keep_going(void *context, uint64_t blocks_done, uint64_t blocks);
