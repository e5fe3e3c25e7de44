// Runs a session on the real GPU. Its program must have been built with BUILD_FOR_GPU.
//
// Results get a trace with the hardware's times, and findings for what CUDA itself notices: an
// invalid launch, a kernel's fault, a failed copy or free, and leaks. All of it is reported from
// inside the program, so it is less to be trusted than the simulator's.
#pragma once

#include "host/gpu/probe.h"
#include "host/runtime/session.h"

typedef struct GpuBackend GpuBackend;

// Call it when `config` is otherwise complete: it sets the back end and the device, and adds to the
// environment and to the confinement, if there is one. `gpu` must be usable and outlive the result.
GpuBackend *gpu_backend_attach(const Gpu *gpu, SessionConfig *config);
void gpu_backend_free(GpuBackend *backend);
