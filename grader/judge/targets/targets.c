#include "judge/targets/targets.h"

#include "judge/targets/measures.h"

// From this size on, a library that only finishes the blocks' totals reads far less than the input.
enum { LARGE_INPUT_BYTES = 100000 };

static bool is_met(const Target *target, const Measurement *found) {
    return found->is_minimum ? found->value >= target->target : found->value <= target->target;
}

static void keep_miss(const Attempt *attempt, int check, const Target *target,
                      const Measurement *found) {
    Checker *checker = attempt->checker;
    Miss miss = {.check = check};
    Finding finding = {
        .id = found->id, .place = found->place, .help = target->help, .kernel = found->kernel};
    findings_add_owned(&miss.finding, finding,
                       xformat("The result is right, but %s. %s%sMeasured with %s.", found->summary,
                               found->explanation ? found->explanation : "",
                               found->explanation ? " " : "", attempt->problem->label));
    if (!checker->misses.count)
        checker->showing.missed_on = attempt->problem->call.device;
    LIST_PUSH(&checker->misses, miss);
    // Far off the target, larger sizes could take for ever.
    checker->so_far.is_wasteful |=
        found->id == FINDING_EXCESS_TRAFFIC && found->value > 2 * target->target;
}

// A check shows the number that failed it, or else its first.
static void record(const Attempt *attempt, int check, const Target *target,
                   const Measurement *found) {
    Verdict *verdict = attempt->checker->verdict;
    if (verdict->checks[check] == CHECK_FAILED)
        return;
    verdict->checks[check] = is_met(target, found) ? CHECK_PASSED : CHECK_FAILED;
    if (!is_met(target, found))
        keep_miss(attempt, check, target, found);
    else if (verdict->measured[check])
        return;
    free(verdict->measured[check]);
    verdict->measured[check] = xstrdup(found->summary);
}

bool targets_judge(const Attempt *attempt) {
    const Target *targets = attempt->problem->call.targets;
    bool deserves_second_try = false;
    for (const Target *target = targets; target < targets + CHECK_MAX_TARGETS && target->check;
         target++) {
        int check = checker_find_check(attempt->checker, target->check);
        Measurement found = measure(attempt, target);
        if (check >= 0 && target->is_first_try && !is_met(target, &found))
            deserves_second_try |= attempt->checker->verdict->checks[check] != CHECK_FAILED;
        else if (check >= 0)
            record(attempt, check, target, &found);
        measurement_free(&found);
    }
    return deserves_second_try;
}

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

void targets_check_own_kernels(Attempt *attempt) {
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

bool targets_refuse_library(const Attempt *attempt, const Finding *finding, Findings *findings) {
    if (finding->cause != CAUSE_COMPUTE_LIBRARY || !attempt->problem->call.rules.own_kernels)
        return false;
    add_library_call(findings, finding->place, "This hands the job to a library.");
    return true;
}
