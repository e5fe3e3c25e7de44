#include "judge/why/explain.h"

#include "judge/why/causes.h"
#include "judge/why/remedy.h"
#include "judge/why/trials.h"

#include <math.h>
#include <string.h>

// For EFFORT_FOR_VERDICT. The first two are shared out among the runs.
enum {
    REFERENCE_STEPS = 12 << 20,
    PROGRAM_INSTRUCTIONS = 3 << 20,
    STEPS_OF_A_RUN = 400, // however small it is
    INSTRUCTIONS_OF_A_RUN = 50000,
    LEAST_RUNS = 4,
    LONGEST_QUOTED_FORMULA = 160,
};

bool inquest_conclude(Inquest *inquest, FindingCause cause, const SourcePlace *place, Text *text) {
    Explanation *explanation = inquest->explanation;
    Finding *finding = &explanation->finding;
    const char *sentence = explanation_take(explanation, text);
    if (finding->message) {
        finding->message = explanation_say(explanation, "%s %s", finding->message, sentence);
        return true;
    }
    finding->message = sentence;
    finding->cause = cause;
    finding->help = cause_help(cause);
    if (!place || !place->line || place->line == finding->place.line)
        return true;
    SourcePlace stored = finding->place;
    finding->place = explanation_keep_place(explanation, place);
    if (!finding->other_place.line || finding->other_place.line == place->line) {
        finding->other_place = stored;
        finding->other_label = "stored here";
    }
    return true;
}

void inquest_note(Inquest *inquest, const SourcePlace *place, const char *label) {
    Finding *finding = &inquest->explanation->finding;
    if (finding->message)
        return;
    finding->other_place = explanation_keep_place(inquest->explanation, place);
    finding->other_label = label;
}

static void choose_element(Inquest *inquest, int argument, size_t index) {
    const Attempt *attempt = &inquest->recorded.attempt;
    const Mismatch *mismatch = &attempt->mismatch;
    if (index == CHECK_NO_INDEX && mismatch->answer) {
        argument = mismatch->answer->argument;
        index = mismatch->index;
    }
    const Answer *answer = inquest->answer = problem_answer(inquest->problem, argument);
    const Argument *array = answer->array;
    inquest->index = index == CHECK_NO_INDEX ? 0 : index;
    inquest->scalar = scalar_first(array);
    const void *element = argument_element(array, attempt->actual[argument], inquest->index);
    inquest->explanation->is_wrong =
        array->judge ? mismatch->answer == answer && mismatch->index == index
                     : !answer_accepts(answer, inquest->index, element, &inquest->scalar);
    inquest->given = scalar_read(inquest->scalar, element);
    if (array->judge)
        return;
    inquest->wanted = answer_value(answer, inquest->index, inquest->scalar);
    inquest->tolerance = answer_tolerance(answer, inquest->index, inquest->scalar);
}

static void write_opening(Inquest *inquest) {
    Explanation *explanation = inquest->explanation;
    const Argument *array = inquest->answer->array;
    char *name = argument_describe_scalar(array, inquest->index, inquest->scalar);
    char *given = scalar_format(inquest->scalar, inquest->given);
    char *wanted = scalar_format(inquest->scalar, inquest->wanted);
    Text element = {0};
    if (array->role == ROLE_RETURNED || inquest->scalar.field)
        text_append(&element, name);
    else
        inquest_name(&element, inquest, (InputElement){inquest->answer->argument, inquest->index});
    explanation->element = explanation_take(explanation, &element);
    if (array->judge && explanation->is_wrong)
        explanation->opening =
            explanation_say(explanation, "%s", inquest->recorded.attempt.mismatch.reason);
    else if (explanation->is_wrong)
        explanation->opening =
            explanation_say(explanation, "%s should be %s, but is %s.", name, wanted, given);
    else
        explanation->opening = explanation_say(explanation, "%s is %s%s.", name, given,
                                               array->judge ? "" : ", which is right");
    free(name), free(given), free(wanted);
}

static void share_out_runs(Inquest *inquest, Effort effort) {
    uint64_t instructions = INSTRUCTIONS_OF_A_RUN + problem_input_bytes(inquest->problem) / 16;
    LIST_FOR_EACH (launch, &inquest->recorded.attempt.result->trace.launches)
        instructions += launch->instructions;
    inquest->program_runs = LEAST_RUNS + (uint64_t)effort * PROGRAM_INSTRUCTIONS / instructions;
    inquest->reference_runs =
        (uint64_t)LEAST_RUNS * LEAST_RUNS +
        (uint64_t)effort * REFERENCE_STEPS / (inquest->problem->steps + STEPS_OF_A_RUN);
}

// Where the inputs are not to blame, the last arithmetic is nearer to the mistake than the store.
static void blame_last_step(Inquest *inquest) {
    const LineageNode *origin = lineage_last_step(&inquest->lineage);
    Text text = {0};
    text_append(&text, "It used the right inputs, but not in the right way.");
    inquest_conclude(inquest, CAUSE_ARITHMETIC, origin ? origin->place : NULL, &text);
}

static bool uses_inputs(const Inquest *inquest) {
    return inquest_count(inquest, -1, INPUT_USED, INPUT_USED) > 0;
}

// That none is needed may be chance, so it takes some that are used.
static bool are_inputs_right(const Inquest *inquest) {
    LIST_FOR_EACH (row, &inquest->explanation->inputs)
        if (!row->needed || !equal(row->used, row->needed))
            return false;
    return inquest->explanation->inputs.count && uses_inputs(inquest);
}

static void conclude(Inquest *inquest) {
    const Call *call = &inquest->problem->call;
    bool is_wrong = inquest->explanation->is_wrong;
    if (!inquest->answer->array->judge && (call->compute || call->reference))
        trials_begin(inquest);
    // A counter that nothing added to may be right to be left alone, for all that its thread knew.
    bool is_unwritten = inquest->lineage.nodes.count && !lineage_author(&inquest->lineage);
    if (is_wrong && is_unwritten && call->is_summary && conclude_weights(inquest) &&
        (inquest->explanation->is_turned_away || inquest->explanation->finding.cause == CAUSE_HOST))
        return;
    if (is_wrong && conclude_unwritten(inquest))
        return;
    bool is_repeatable =
        !is_wrong || !inquest->trial || !(fabs(trials_program(inquest, NULL, 0, 0)) > 0);
    // The 0 / 0 of two empty sums says less than which inputs they lack.
    bool is_empty = !uses_inputs(inquest);
    if (is_wrong && !conclude_leftover(inquest, is_repeatable) && !conclude_constant_nan(inquest) &&
        !is_empty)
        conclude_not_finite(inquest);
    if (!is_repeatable) {
        Text text = {0};
        text_append(&text, "The same call, made again, gives another value.");
        inquest_conclude(inquest, CAUSE_LEFTOVER, NULL, &text);
        return;
    }
    bool has_compared = conclude_inputs(inquest);
    if (is_wrong && is_empty && !inquest->explanation->finding.message)
        conclude_not_finite(inquest);
    if (!is_wrong || (inquest->explanation->finding.message && !has_compared) ||
        conclude_lost_digits(inquest) || has_compared || conclude_copy(inquest) ||
        conclude_weights(inquest) || (is_empty && conclude_lost_input(inquest)))
        return;
    if (!inquest->explanation->author || conclude_idle_shuffle(inquest) ||
        !are_inputs_right(inquest))
        return;
    inquest->explanation->suspects_formula = true;
    if (!conclude_shared_value(inquest))
        blame_last_step(inquest);
}

static void inquire(Inquest *inquest, Effort effort) {
    Explanation *explanation = inquest->explanation;
    for (size_t i = 0; i < inquest->problem->argument_count; i++)
        inquest->flags[i] = xcalloc(argument_elements(inquest_argument(inquest, (int)i)) + 1, 1);
    write_opening(inquest);
    share_out_runs(inquest, effort);
    bool is_followed = inquest_follow(inquest);
    Telling telling = inquest_telling(inquest);
    explanation_tell(explanation, &telling);
    if (!record_has_flow(telling.record)) {
        explanation->limit = "The call is too long to record, so its lines cannot be shown.";
    } else if (!is_followed) {
        explanation->limit = "It is none of the values that came back from the GPU.";
    } else if (inquest->is_indirect) {
        explanation->limit =
            "The host made it from what the GPU returned. Its code is not followed.";
        explanation->formula = explanation->author = NULL;
    }
    conclude(inquest);
}

bool explain_element(Checker *checker, const Problem *problem, int argument, size_t index,
                     Effort effort, Explanation *explanation) {
    Inquest inquest = {.checker = checker, .problem = problem, .explanation = explanation};
    *explanation = (Explanation){.finding.id = FINDING_WRONG_RESULT};
    inquest.recorded = experiment_run(
        checker, problem, (RecordOptions){.follows_values = true, .keeps_details = true}, NULL);
    bool has_returned = inquest.recorded.has_returned;
    if (has_returned) {
        choose_element(&inquest, argument, index);
        inquire(&inquest, effort);
    } else {
        explanation->limit = "The call ends before it has a result.";
    }
    trials_end(&inquest);
    for (size_t i = 0; i < CHECK_MAX_ARGUMENTS; i++) {
        LIST_FREE(&inquest.links[i]);
        free(inquest.flags[i]);
    }
    map_free(&inquest.by_value);
    lineage_free(&inquest.lineage);
    experiment_free(&inquest.recorded);
    return has_returned;
}

// ---- Findings ----

static char *rewrite(const char *message, const Suspect *suspect, const Explanation *explanation) {
    const Finding *seen = &explanation->finding;
    Text text = {0};
    text_append_bytes(&text, message,
                      !suspect->is_open && !seen->message ? suspect->cause_end
                                                          : suspect->cause_start);
    if (explanation->author)
        text_printf(&text, " %s", explanation->author);
    if (seen->message)
        text_printf(&text, " %s", seen->message);
    if (explanation->remedy)
        text_printf(&text, " %s", explanation->remedy);
    else if ((seen->cause == CAUSE_ARITHMETIC || explanation->is_fetch) && explanation->formula &&
             strlen(explanation->formula) <= LONGEST_QUOTED_FORMULA)
        text_printf(&text, " It is %s.", explanation->formula);
    text_append(&text, message + suspect->cause_end);
    return text_take(&text);
}

static void amend(Finding *finding, const Suspect *suspect, const Explanation *explanation) {
    const Finding *seen = &explanation->finding;
    Finding amended = *finding;
    amended.id = FINDING_WRONG_RESULT; // a loop ran out, and not the grid
    amended.cause = seen->message ? seen->cause : amended.cause;
    if (seen->has_thread || seen->message) {
        amended.kernel = seen->has_thread ? seen->kernel : amended.kernel;
        amended.has_thread = seen->has_thread;
        amended.block = seen->block;
        amended.thread = seen->thread;
    }
    if (seen->place.line) {
        amended.place = seen->place;
        amended.other_place = seen->other_place;
        amended.other_label = seen->other_label;
    }
    // Where right values lie in wrong places, the store is as likely to blame as the read.
    if (suspect->is_misplaced && seen->cause == CAUSE_OTHER_INPUTS && seen->other_place.line) {
        amended.place = seen->other_place;
        amended.other_place = seen->place;
        amended.other_label = "read here";
    }
    if (explanation->remedy_place.line && explanation->remedy_place.line != amended.place.line) {
        amended.other_place = amended.place;
        amended.other_label = "it shows here";
        amended.place = explanation->remedy_place;
    }
    if (explanation->other_remedy_place.line &&
        explanation->other_remedy_place.line != amended.place.line) {
        amended.other_place = explanation->other_remedy_place;
        amended.other_label = "or here";
    }
    if (amended.other_place.line == amended.place.line)
        amended.other_place = (SourcePlace){0};
    amended.help = seen->help && !suspect->has_own_help ? seen->help : amended.help;
    Findings one = {0};
    findings_add_owned(&one, amended, rewrite(finding->message, suspect, explanation));
    Finding old = *finding;
    *finding = one.items[0];
    one.items[0] = old;
    findings_free(&one);
}

static void look_into(Checker *checker, const Suspect *suspect, Finding *finding) {
    Explanation explanation = {0};
    bool is_explained = explain_element(checker, suspect->problem, suspect->argument,
                                        suspect->index, EFFORT_FOR_VERDICT, &explanation) &&
                        explanation.is_wrong && (explanation.author || explanation.finding.message);
    if (!suspect->is_open && !explanation.is_turned_away) {
        explanation_free(&explanation);
        explanation = (Explanation){0};
        is_explained = false;
    }
    FindingCause cause = explanation.finding.cause;
    bool has_run_out =
        !is_explained && !suspect->is_open &&
        (finding->id == FINDING_GRID_TOO_SMALL || finding->cause == CAUSE_NOT_STORED);
    bool is_settled = cause == CAUSE_LOST_DIGITS || cause == CAUSE_HOST || has_run_out;
    if ((!is_settled && remedy_find(checker, suspect, &explanation)) || is_explained)
        amend(finding, suspect, &explanation);
    explanation_free(&explanation);
}

void explain_suspects(Checker *checker) {
    LIST_FOR_EACH (suspect, &checker->suspects)
        LIST_FOR_EACH (finding, &checker->verdict->findings)
            if (!checker->is_stopped &&
                (finding->id == FINDING_WRONG_RESULT || finding->id == FINDING_GRID_TOO_SMALL) &&
                starts_with(finding->message, suspect->message))
                look_into(checker, suspect, finding);
}
