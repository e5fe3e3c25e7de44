// A GPU's times against the CPU's, size by size.
#pragma once

#include "judge/verdict.h"
#include "show/writers/terminal.h"

// Seconds. `cpu` is NAN in a lab that computes nothing.
typedef struct {
    Instance instance;
    double cpu, kernels, with_copies, whole_call;
    bool cpu_is_reference; // the lab has no plain loop to time
} SizeTimes;

// If `sizes_rise`, it also says from which size on the GPU wins.
void report_size_times_text(Text *out, const Terminal *terminal, const Verdict *verdict,
                            const SizeTimes *sizes, size_t count, bool sizes_rise);
