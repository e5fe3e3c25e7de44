#include "judge/origin/libraries.h"

// From this size on, a library that only finishes the blocks' totals reads far less than the input.
enum { LARGE_INPUT_BYTES = 100000 };

// With the student's functor inlined, a library's kernel is still the library's.
static bool is_from_library(const Attempt *attempt, const SimKernelInfo *kernel) {
    const char *file = kernel->place.file;
    return kernel->is_library || starts_with(kernel->mangled_name, "_ZN3cub") ||
           starts_with(kernel->mangled_name, "_ZN6thrust") ||
           (file && toolchain_is_library_file(attempt->checker->program->config.toolchain, file));
}

static void add_library_call(Findings *findings, SourcePlace place, const char *message) {
    findings_add(findings, &(Finding){.id = FINDING_LIBRARY_CALL,
                                      .place = place,
                                      .message = message,
                                      .help = "In real work, that is the thing to do. This lab is "
                                              "about how such a kernel works, so write your own."});
}

void libraries_check_kernels(Attempt *attempt) {
    const TraceLaunch *busiest = NULL;
    uint64_t own_bytes = 0, library_bytes = 0, most = 0;
    LIST_FOR_EACH (launch, &attempt->result->trace.launches) {
        uint64_t bytes = 0;
        LIST_FOR_EACH (line, &launch->lines)
            bytes += line->global_loads.bytes + sizeof(float) * line->texture_fetches.accesses;
        bool is_library = is_from_library(attempt, &launch->kernel);
        *(is_library ? &library_bytes : &own_bytes) += bytes;
        if (is_library && bytes > most) {
            most = bytes;
            busiest = launch;
        }
    }
    uint64_t input_bytes = problem_input_bytes(attempt->problem);
    bool reads_it_all = input_bytes >= LARGE_INPUT_BYTES && library_bytes >= input_bytes;
    if (busiest && (reads_it_all || !own_bytes))
        add_library_call(&attempt->findings, attempt_place(attempt, busiest->site),
                         "The result is right, but a library's kernels computed it.");
}

bool libraries_refuse(const Attempt *attempt, const Finding *finding, Findings *findings) {
    if (finding->cause != CAUSE_COMPUTE_LIBRARY || !attempt->problem->call.rules.own_kernels)
        return false;
    add_library_call(findings, finding->place, "This hands the job to a library.");
    return true;
}
