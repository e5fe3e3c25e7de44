#include "judge/origin/origin.h"

// Without suspicion, two calls are probed: the first with at least this many elements, and then
// the first with at least that many.
static const size_t routine_sizes[] = {30, 300};

enum { ELEMENTS_PER_COINCIDENCE = 20000 };

static const char help[] = "Copy the inputs to the GPU as they are, let a kernel compute every "
                           "element from them, and return what the kernel stored.";

static void add_finding(Findings *findings, SourcePlace place, char *message) {
    findings_add_owned(findings, (Finding){.id = FINDING_NOT_ON_GPU, .place = place, .help = help},
                       message);
}

void origin_check_launches(Attempt *attempt) {
    const char *name = attempt->problem->result->name;
    const TraceLaunch *launch = attempt_last_launch(attempt);
    if (!attempt->checker->sees_launches)
        return;
    if (!launch)
        add_finding(&attempt->findings, attempt_first_use_of_result(attempt),
                    xformat("%s is right, but no kernel was launched: the CPU computed it.", name));
    else if (!attempt->checker->is_on_gpu && !attempt_has_stores(attempt))
        add_finding(&attempt->findings, attempt_first_use_of_result(attempt),
                    xformat("%s is right, but %s stored nothing: the CPU computed it.", name,
                            launch->kernel.name));
}

static size_t printed_bytes(const Attempt *attempt) {
    return attempt->result->output.length + attempt->result->error_output.length;
}

static uint64_t stored_bytes(const Trace *trace) {
    uint64_t bytes = 0;
    LIST_FOR_EACH (launch, &trace->launches)
        LIST_FOR_EACH (line, &launch->lines)
            bytes += line->global_stores.bytes + line->global_atomics.bytes;
    return bytes;
}

OriginHints origin_hints(const Attempt *attempt) {
    const Trace *trace = &attempt->result->trace;
    bool is_suspicious = attempt->is_traced
                             ? attempt->stores.unmatched > 0 && !attempt->stores.is_truncated
                             : stored_bytes(trace) < argument_bytes(attempt->problem->result) &&
                                   !trace->is_truncated;
    return (OriginHints){is_suspicious || attempt->answer_was_uploaded,
                         attempt->answer_was_uploaded && attempt->problem->elements >= RUN_WINDOW,
                         printed_bytes(attempt)};
}

// Elements by the inputs that they agree with.
typedef struct {
    size_t followed, stayed, first_stayed;
    size_t undecided; // among those that followed: they agree with both
} Tally;

static Tally tally_result(const Attempt *attempt) {
    Tally tally = {0};
    for (size_t i = 0; attempt_returned(attempt) && i < attempt->problem->elements; i++) {
        uint32_t bits = ((const uint32_t *)attempt->actual[attempt_result_argument(attempt)])[i];
        bool fits_host = problem_accepts(attempt->problem, i, bits);
        if (problem_accepts(attempt->swap->problem, i, bits)) {
            tally.followed++;
            tally.undecided += fits_host;
        } else if (fits_host && !tally.stayed++) {
            tally.first_stayed = i;
        }
    }
    return tally;
}

// How many of a few elements of a problem's answer some kernel stored.
static int count_stored(const Attempt *attempt, const Problem *problem) {
    enum { SAMPLES = 16 };
    int found = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        size_t index = sample * problem->elements / SAMPLES;
        LIST_FOR_EACH (store, &attempt->stores.stores) {
            if (problem_accepts(problem, index, store->bits) ||
                problem_accepts(problem, index, store->narrowed)) {
                found++;
                break;
            }
        }
    }
    return found;
}

static bool is_copied_back(const Attempt *attempt) {
    LIST_FOR_EACH (copy, &attempt->result->trace.copies)
        if (copy->to_argument == attempt_result_argument(attempt))
            return true;
    return false;
}

static void accuse(const Attempt *attempt, size_t index, bool kernel_did_the_work,
                   Findings *findings) {
    const TraceLaunch *launch = attempt_last_launch(attempt);
    bool went_through_gpu = launch && !kernel_did_the_work && is_copied_back(attempt);
    char *element = argument_describe_element(attempt->problem->result, index);
    add_finding(findings,
                went_through_gpu ? attempt_place(attempt, launch->site)
                                 : attempt_first_use_of_result(attempt),
                xformat("%s is right, but the CPU computed it: %s", element,
                        attempt->swap->replaced
                            ? "it stays the same when the inputs change on the GPU."
                            : "the inputs never reach the GPU."));
    free(element);
}

// Runs are not found in inputs that were converted, to doubles or to a texture of bytes.
static bool may_read_converted_inputs(const Attempt *attempt, OriginHints hints) {
    uint64_t bytes = 0;
    LIST_FOR_EACH (kernel, &attempt->result->profile.kernels) {
        SimLineCounters total = profile_total(kernel);
        bytes += total.global_loads.bytes + sizeof(float) * total.texture_fetches.accesses;
    }
    const Problem *problem = attempt->problem;
    return swap_goes_by_runs(problem) && !attempt->swap->replaced && !hints.has_answer &&
           bytes >= (problem->call.is_summary ? problem_input_bytes(problem)
                                              : argument_bytes(problem->result));
}

static void judge_probe(const Attempt *attempt, OriginHints hints, Findings *findings) {
    size_t count = attempt->problem->elements;
    Tally tally = tally_result(attempt);
    bool has_stayed = tally.stayed > count / ELEMENTS_PER_COINCIDENCE &&
                      (hints.is_suspicious || 8 * tally.stayed >= count);
    // Short runs go unfound, so only a result that stays as a whole says something.
    if (swap_goes_by_runs(attempt->problem)) {
        has_stayed = tally.stayed && 8 * tally.stayed > 7 * (count - tally.undecided);
        if (!has_stayed && attempt_returned(attempt))
            return;
    }
    if (!has_stayed && 2 * tally.followed >= count)
        return;
    // A program that checks its own result will have complained, and stopped or mended it.
    int stored_new = count_stored(attempt, attempt->swap->problem);
    int stored_old = count_stored(attempt, attempt->problem);
    bool kernel_did_the_work = stored_new > stored_old;
    bool has_complained = printed_bytes(attempt) > hints.printed_bytes && !hints.is_suspicious;
    if (kernel_did_the_work && !has_stayed)
        return;
    bool is_proven =
        has_stayed ? !(kernel_did_the_work && has_complained) : stored_old > stored_new + 8;
    if (is_proven && !may_read_converted_inputs(attempt, hints)) {
        accuse(attempt, tally.first_stayed, kernel_did_the_work, findings);
        return;
    }
    findings_add(findings, &(Finding){.id = FINDING_NOT_ON_GPU,
                                      .severity = SEVERITY_ADVICE,
                                      .place = attempt->entry_place,
                                      .message = "The result is right, but the grader could not "
                                                 "confirm that the GPU computed all of it.",
                                      .help = help});
}

void origin_probe(Checker *checker, const Problem *problem, OriginHints hints) {
    size_t count = swap_goes_by_runs(problem)
                       ? argument_elements(call_largest_array(&problem->call))
                       : problem->elements;
    bool is_due = (size_t)checker->so_far.probes < COUNT_OF(routine_sizes) &&
                  count >= routine_sizes[checker->so_far.probes];
    Swap swap;
    if (checker->is_on_gpu || !(is_due || hints.is_suspicious) || !swap_init(&swap, problem))
        return;
    checker->so_far.probes += is_due;
    Attempt attempt = {.checker = checker, .problem = problem, .is_traced = true, .swap = &swap};
    Findings findings = {0};
    if (attempt_run(&attempt))
        judge_probe(&attempt, hints, &findings);
    checker_record(checker, &findings, problem->label);
    findings_free(&findings);
    attempt_free(&attempt);
    swap_free(&swap);
}
