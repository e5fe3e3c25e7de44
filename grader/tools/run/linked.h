// Which shared libraries a built program needs.
#pragma once

#include <stdbool.h>

// Whether the simulator can serve it: it needs our runtime, or NVIDIA's as a shared library.
bool linked_with_runtime(const char *program);
bool linked_with_nvidia_library(const char *program);
