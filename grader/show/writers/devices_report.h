// The limits of the simulated devices, and of the GPU if its driver answered.
#pragma once

#include "host/gpu/probe.h"
#include "show/writers/terminal.h"

void devices_report_text(Text *out, const Terminal *terminal, const Gpu *gpu);
void devices_report_json(Text *out, const Gpu *gpu);
