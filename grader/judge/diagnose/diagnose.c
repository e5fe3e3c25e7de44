#include "judge/diagnose/diagnose.h"

#include "judge/diagnose/diagnosis.h"

#include <math.h>

enum { WORD = 4 };

bool diagnosis_conclude(Diagnosis *diagnosis, SourcePlace place, const char *help,
                        const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = xvformat(format, arguments);
    va_end(arguments);
    text_append(&diagnosis->cause, cause);
    free(cause);
    diagnosis->finding.place = place;
    diagnosis->finding.help = help;
    return true;
}

SourcePlace diagnosis_place(const Diagnosis *diagnosis, CallSite site) {
    return attempt_place(diagnosis->attempt, site);
}

bool diagnosis_is_nan(const Diagnosis *diagnosis) {
    return isnan(problem_value_of(diagnosis->problem, diagnosis->bits)) ||
           diagnosis->bits == SESSION_UNSET_PATTERN || diagnosis->bits == UNTOUCHED_BITS;
}

bool diagnosis_is_untouched(const Diagnosis *diagnosis) {
    return diagnosis->bits ==
           ((const uint32_t *)diagnosis->problem->result->values)[diagnosis->index];
}

bool diagnosis_is_uploaded(const Diagnosis *diagnosis, size_t argument) {
    LIST_FOR_EACH (copy, &diagnosis->trace->copies)
        if (copy->from_argument == (int)argument)
            return true;
    return false;
}

static void find_delivery(Diagnosis *diagnosis) {
    int argument = attempt_result_argument(diagnosis->attempt);
    uint64_t start = UINT64_MAX;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies)
        if (copy->to_argument == argument && copy->to < start)
            start = copy->to;
    uint64_t address = start + diagnosis->index * WORD;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies) {
        if (copy->to_argument != argument)
            continue;
        diagnosis->last_download = copy;
        if (copy->to <= address && address + WORD <= copy->to + copy->bytes) {
            diagnosis->delivery = copy;
            diagnosis->device_address = copy->from + (address - copy->to);
        }
    }
}

// ---- The finding ----

static char *write_message(const Diagnosis *diagnosis) {
    const Problem *problem = diagnosis->problem;
    char *element = argument_describe_element(problem->result, diagnosis->index);
    double expected = problem->expected.values[diagnosis->index];
    int digits = problem->result->type == TYPE_INT ? 10 : 7;
    Text message = {0};
    if (diagnosis_is_untouched(diagnosis) ||
        (diagnosis_is_nan(diagnosis) && !diagnosis->finding.has_thread))
        text_printf(&message, "%s should be %.*g, but was %s.", element, digits, expected,
                    diagnosis_is_nan(diagnosis) ? "never set" : "not changed");
    else
        text_printf(&message, "%s should be %.*g, but is %.*g.", element, digits, expected, digits,
                    problem_value_of(problem, diagnosis->bits));
    if (diagnosis->cause.length)
        text_printf(&message, " %s", text_string(&diagnosis->cause));
    if (diagnosis->pattern.kind)
        text_printf(&message, " %s", diagnosis->pattern.observation);
    if (diagnosis->pattern.wrong > 1)
        text_printf(&message, " %zu of the %zu elements are wrong.", diagnosis->pattern.wrong,
                    problem->expected.count);
    free(element);
    return text_take(&message);
}

static void add_finding(Diagnosis *diagnosis) {
    Finding *finding = &diagnosis->finding;
    finding->buffer = diagnosis->problem->result->name;
    finding->has_index = true;
    finding->index = (int64_t)diagnosis->index;
    if (!finding->help && diagnosis->pattern.kind)
        finding->help = diagnosis->pattern.help;
    if (!finding->help && !finding->has_thread && finding->kernel)
        finding->help = "Which thread should write this element? Work out that thread's index by "
                        "hand, and follow it to the store.";
    if (!finding->help)
        finding->help = diagnosis->problem->call.help;
    if (!finding->help)
        finding->help = "Work this element out by hand, and follow your code for it step by step: "
                        "which inputs does it read, and where does it write?";
    findings_add_owned(&diagnosis->attempt->findings, *finding, write_message(diagnosis));
}

void diagnose_wrong_result(Attempt *attempt) {
    const TraceLaunch *launch = attempt_last_launch(attempt);
    Diagnosis diagnosis = {.attempt = attempt,
                           .problem = attempt->problem,
                           .trace = &attempt->result->trace,
                           .launch = launch,
                           .finding.id = FINDING_WRONG_RESULT};
    uint64_t block_size = launch ? dim3_volume(launch->block) : 0;
    diagnosis.pattern = pattern_find(attempt->problem, attempt->actual, block_size,
                                     block_size * (launch ? dim3_volume(launch->grid) : 0),
                                     attempt->checker->square_has_passed);
    diagnosis.index = diagnosis.pattern.first_wrong;
    diagnosis.bits = attempt->actual[diagnosis.index];
    find_delivery(&diagnosis);
    const Store *store = diagnosis_find_store(&diagnosis);
    const Findings *unset_causes = &attempt->result->unset_causes;

    if (blame_cpu(&diagnosis)) {
        add_finding(&diagnosis);
    } else if (blame_host(&diagnosis)) {
        diagnosis.pattern.kind = PATTERN_NONE;
        add_finding(&diagnosis);
    } else if (diagnosis_is_nan(&diagnosis) && !diagnosis_is_untouched(&diagnosis) &&
               unset_causes->count && (store || !diagnosis.delivery)) {
        if (unset_causes->items[0].cause != CAUSE_UNSET_SHARED || !blame_early_exit(&diagnosis))
            findings_add(&attempt->findings, &unset_causes->items[0]);
        else
            add_finding(&diagnosis);
    } else {
        if (!blame_kernel(&diagnosis, store))
            diagnosis.finding.place =
                launch ? diagnosis_place(&diagnosis, launch->site) : attempt->entry_place;
        add_finding(&diagnosis);
    }
    text_free(&diagnosis.cause);
}
