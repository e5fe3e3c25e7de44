// What the simulated device says about itself.
#pragma once

#include "host/runtime/request.h"

#define MAX_TEXTURE_WIDTH 131072
#define MAX_TEXTURE_HEIGHT 65536
#define MAX_TEXTURE_DEPTH 16384
#define MAX_LINEAR_TEXTURE_WIDTH (1 << 28)
#define TEXTURE_ALIGNMENT 512
#define TEXTURE_PITCH_ALIGNMENT 32

void device_limits_reset(Session *session);

cudaError_t serve_device_call(Request *request);
cudaError_t serve_properties(Request *request);
cudaError_t serve_attribute(Request *request);
cudaError_t serve_limit(Request *request);
