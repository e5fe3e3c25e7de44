// Internal.
#pragma once

#include "host/sandbox/layers.h"

// Tells sandbox_probe what a confined program got, which saves it a trial of its own.
void probe_note(SandboxLayers layers);
