// What `cudalab profile` prints.
#pragma once

#include "device/advice/profile.h"
#include "host/runtime/trace.h"
#include "show/writers/findings_text.h"

// The simulator's counters, for each kernel and line. No time appears in it.
void report_counters_text(Text *out, const Terminal *terminal, const QuotedSource *source,
                          const Profile *profile);
// Where a GPU's time went, and the host's time in CUDA calls.
void report_times_text(Text *out, const Terminal *terminal, const Trace *trace);
