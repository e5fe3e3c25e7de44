// Internal.
#pragma once

#include "sandbox/layers.h"

// Tells sandbox_probe what a confined program got, which saves it a trial of its own.
void probe_note(SandboxLayers layers);
