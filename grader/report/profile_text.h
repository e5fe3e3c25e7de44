// What `cudalab profile` prints.
#pragma once

#include "advice/profile.h"
#include "report/findings_text.h"
#include "runtime/trace.h"

// The simulator's counters, for each kernel and line. No time appears in it.
void report_counters_text(Text *out, const Terminal *terminal, const QuotedSource *source,
                          const Profile *profile);
// Where a GPU's time went, and the host's time in CUDA calls.
void report_times_text(Text *out, const Terminal *terminal, const Trace *trace);
