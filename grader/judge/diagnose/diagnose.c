#include "judge/diagnose/diagnose.h"

#include "judge/diagnose/diagnosis.h"

#include <math.h>
#include <string.h>

enum { MOST_SUSPECTS = 2, LONGEST_EXPLAINED = 1 << 24 /* steps */ };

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

static long double value_in(const Diagnosis *diagnosis, const void *values) {
    return scalar_read(diagnosis->scalar,
                       argument_element(diagnosis->result, values, diagnosis->index));
}

static size_t offset_of(const Diagnosis *diagnosis) {
    return diagnosis->index * argument_element_bytes(diagnosis->result) + diagnosis->scalar.offset;
}

static bool is_unset(const Diagnosis *diagnosis) {
    return argument_is_unset(diagnosis->result, diagnosis->actual, diagnosis->index,
                             diagnosis->scalar);
}

bool diagnosis_is_nan(const Diagnosis *diagnosis) {
    return isnan(value_in(diagnosis, diagnosis->actual)) || is_unset(diagnosis);
}

bool diagnosis_is_untouched(const Diagnosis *diagnosis) {
    size_t offset = offset_of(diagnosis);
    return !memcmp((const char *)diagnosis->actual + offset,
                   (const char *)diagnosis->result->values + offset,
                   type_traits(diagnosis->scalar.type)->bytes);
}

bool diagnosis_goes_by_value(const Diagnosis *diagnosis) {
    return diagnosis->attempt->stores.piece == sizeof(uint32_t) && !diagnosis->scalar.field &&
           argument_element_bytes(diagnosis->result) == sizeof(uint32_t) &&
           !diagnosis->result->judge;
}

bool diagnosis_is_uploaded(const Diagnosis *diagnosis, size_t argument) {
    LIST_FOR_EACH (copy, &diagnosis->trace->copies)
        if (copy->from_argument == (int)argument)
            return true;
    return false;
}

static void find_delivery(Diagnosis *diagnosis) {
    int argument = diagnosis->answer->argument;
    uint64_t address =
        stores_result_address(diagnosis->trace, diagnosis->answer) + offset_of(diagnosis);
    uint64_t end = address + type_traits(diagnosis->scalar.type)->bytes;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies) {
        if (copy->to_argument != argument)
            continue;
        diagnosis->last_download = copy;
        if (copy->to <= address && end <= copy->to + copy->bytes) {
            diagnosis->delivery = copy;
            diagnosis->device_address = copy->from + (address - copy->to);
        }
    }
}

// ---- The finding ----

static void append_comparison(Text *message, const Diagnosis *diagnosis) {
    Scalar scalar = diagnosis->scalar;
    char *element = argument_describe_scalar(diagnosis->result, diagnosis->index, scalar);
    char *wanted = scalar_format(scalar, answer_value(diagnosis->answer, diagnosis->index, scalar));
    char *given = scalar_format(scalar, value_in(diagnosis, diagnosis->actual));
    text_printf(message, "%s should be %s, but ", element, wanted);
    bool is_untouched = diagnosis_is_untouched(diagnosis);
    if (is_untouched && argument_is_input(diagnosis->result))
        text_append(message, "was not changed.");
    else if (diagnosis->result->role != ROLE_RETURNED && diagnosis_is_nan(diagnosis) &&
             (is_untouched || (!diagnosis->has_store &&
                               (is_unset(diagnosis) || problem_is_of_words(diagnosis->problem)))))
        text_append(message, "was never set.");
    else
        text_printf(message, "is %s.", given);
    free(given);
    free(wanted);
    free(element);
}

static char *write_message(const Diagnosis *diagnosis, Suspect *suspect) {
    Text message = {0};
    if (diagnosis->result->judge)
        text_append(&message, diagnosis->attempt->mismatch.reason);
    else
        append_comparison(&message, diagnosis);
    suspect->cause_start = message.length;
    if (diagnosis->cause.length)
        text_printf(&message, " %s", text_string(&diagnosis->cause));
    suspect->cause_end = message.length;
    if (diagnosis->pattern.kind)
        text_printf(&message, " %s", diagnosis->pattern.observation);
    if (diagnosis->pattern.wrong > 1)
        text_printf(&message, " %zu of the %zu elements are wrong.", diagnosis->pattern.wrong,
                    argument_elements(diagnosis->result));
    return text_take(&message);
}

// The calls for partial credit, and those that are only shown, make no findings.
static bool is_worth_explaining(const Diagnosis *diagnosis) {
    const Checker *checker = diagnosis->attempt->checker;
    return (diagnosis->misses_result ||
            (diagnosis->is_open && diagnosis->finding.id == FINDING_WRONG_RESULT)) &&
           !checker->is_on_gpu && !checker->credit.is_counting && !checker->showing.instance &&
           checker->suspects.count < MOST_SUSPECTS &&
           diagnosis->problem->steps <= LONGEST_EXPLAINED;
}

static void keep_suspect(const Diagnosis *diagnosis, Suspect suspect, const char *message) {
    suspect.problem = problem_redrawn(diagnosis->problem, NULL, 0, &(uint64_t){0});
    suspect.check = diagnosis->attempt->checker->current;
    suspect.is_open = diagnosis->is_open;
    suspect.argument = diagnosis->answer->argument;
    suspect.index = diagnosis->attempt->mismatch.index;
    suspect.message = xstrdup(message);
    suspect.is_misplaced = pattern_is_about_position(diagnosis->pattern.kind);
    suspect.has_own_help = diagnosis->pattern.kind == PATTERN_LOOK_ALIKE ||
                           diagnosis->pattern.kind == PATTERN_EARLY_EXIT ||
                           diagnosis->pattern.kind == PATTERN_TRANSPOSED ||
                           diagnosis->finding.help == diagnosis->problem->call.help;
    LIST_PUSH(&diagnosis->attempt->checker->suspects, suspect);
}

static void add_finding(Diagnosis *diagnosis, Findings *findings) {
    Finding *finding = &diagnosis->finding;
    if (diagnosis->result->role != ROLE_RETURNED) {
        finding->buffer = diagnosis->result->name;
        finding->has_index = diagnosis->attempt->mismatch.index != CHECK_NO_INDEX;
        finding->index = (int64_t)diagnosis->index;
    }
    if (!finding->help && diagnosis->pattern.kind)
        finding->help = diagnosis->pattern.help;
    if (!finding->help && !finding->has_thread && finding->kernel)
        finding->help = "Which thread should write this element? Work out that thread's index by "
                        "hand, and follow it to the store.";
    if (!finding->help)
        finding->help = diagnosis->problem->call.help;
    if (!finding->help && !finding->has_index)
        finding->help = "Work a small case out by hand, and follow your code for it step by step.";
    if (!finding->help)
        finding->help = "Work this element out by hand, and follow your code for it step by step: "
                        "which inputs does it read, and where does it write?";
    Suspect suspect = {0};
    char *message = write_message(diagnosis, &suspect);
    if (is_worth_explaining(diagnosis))
        keep_suspect(diagnosis, suspect, message);
    findings_add_owned(findings, *finding, message);
}

static void find_pattern(Diagnosis *diagnosis) {
    const Attempt *attempt = diagnosis->attempt;
    const TraceLaunch *launch = diagnosis->launch;
    uint64_t block_size = launch ? dim3_volume(launch->block) : 0;
    diagnosis->pattern =
        pattern_find(attempt->problem, diagnosis->answer, attempt->actual, block_size,
                     block_size * (launch ? dim3_volume(launch->grid) : 0));
    answer_accepts(diagnosis->answer, diagnosis->index,
                   argument_element(diagnosis->result, diagnosis->actual, diagnosis->index),
                   &diagnosis->scalar);
}

static void blame_last_launch(Diagnosis *diagnosis) {
    diagnosis->is_open = true;
    diagnosis->finding.place = diagnosis->launch
                                   ? diagnosis_place(diagnosis, diagnosis->launch->site)
                                   : diagnosis->attempt->entry_place;
}

// Returns a finding of the simulator's that says it better, or NULL.
static const Finding *follow_element(Diagnosis *diagnosis) {
    memcpy(&diagnosis->bits, (const char *)diagnosis->actual + offset_of(diagnosis),
           diagnosis->attempt->stores.piece);
    find_delivery(diagnosis);
    const Store *store = diagnosis_find_store(diagnosis);
    const Findings *unset_causes = &diagnosis->attempt->result->unset_causes;
    diagnosis->has_store = store != NULL;
    if (blame_host(diagnosis)) {
        diagnosis->finding.cause = CAUSE_HOST;
        diagnosis->pattern.kind = PATTERN_NONE;
    } else if (!store && blame_final_copy(diagnosis)) {
        diagnosis->is_open = true;
        diagnosis->pattern.kind = PATTERN_NONE;
    } else if (diagnosis_is_nan(diagnosis) && !diagnosis_is_untouched(diagnosis) &&
               unset_causes->count && (store || !diagnosis->delivery)) {
        if (unset_causes->items[0].cause != CAUSE_UNSET_SHARED || !blame_early_exit(diagnosis))
            return &unset_causes->items[0];
    } else if (!blame_kernel(diagnosis, store)) {
        blame_last_launch(diagnosis);
    }
    return NULL;
}

// The same for a returned value, or a result that a judge rejects as a whole.
static const Finding *blame_whole_result(Diagnosis *diagnosis) {
    const Findings *unset_causes = &diagnosis->attempt->result->unset_causes;
    if (unset_causes->count && diagnosis->result->role == ROLE_RETURNED &&
        diagnosis_is_nan(diagnosis))
        return unset_causes->items;
    blame_last_launch(diagnosis);
    return NULL;
}

void diagnose_wrong_result(const Attempt *attempt, Findings *findings) {
    const Answer *answer = attempt->mismatch.answer;
    bool has_element = attempt->mismatch.index != CHECK_NO_INDEX;
    Diagnosis diagnosis = {.attempt = attempt,
                           .problem = attempt->problem,
                           .trace = &attempt->result->trace,
                           .launch = attempt_last_launch(attempt),
                           .answer = answer,
                           .result = answer->array,
                           .actual = attempt->actual[answer->argument],
                           .index = has_element ? attempt->mismatch.index : 0,
                           .scalar = scalar_first(answer->array),
                           .finding.id = FINDING_WRONG_RESULT};
    if (!answer->array->judge)
        find_pattern(&diagnosis);
    const Finding *better = NULL;
    if (attempt->problem->call.is_for_cpu)
        blame_cpu(&diagnosis);
    else if (has_element && answer->array->role != ROLE_RETURNED)
        better = follow_element(&diagnosis);
    else if (!blame_inputs(&diagnosis))
        better = blame_whole_result(&diagnosis);
    if (better)
        findings_add(findings, better);
    else
        add_finding(&diagnosis, findings);
    text_free(&diagnosis.cause);
}
