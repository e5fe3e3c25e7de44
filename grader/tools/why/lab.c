// Why an element of a lab's result is what it is.
#include "judge/why/explain.h"
#include "show/writers/explanation_text.h"
#include "tools/explore/calls.h"
#include "tools/why/why.h"

typedef struct {
    const AskedElement *element;
    char *call; // "n = 33"; NULL until one is offered
    bool is_failing_call, has_result, is_for_cpu;
    Text refusal;
    Explanation explanation;
} LabQuestion;

static const Answer *find_result(LabQuestion *question, const Problem *problem) {
    const char *name = question->element->name;
    for (size_t i = 0; i < problem->answers.count; i++)
        if (equal(problem->answers.items[i].array->name, name))
            return &problem->answers.items[i];
    text_printf(&question->refusal,
                call_find_input(&problem->call, name) >= 0 ? "%s is an input. Ask about a result:"
                                                           : "this lab has no result '%s'. It has",
                name);
    for (size_t i = 0; i < problem->answers.count; i++)
        text_printf(&question->refusal, "%s %s", i ? "," : "",
                    problem->answers.items[i].array->name);
    text_append(&question->refusal, ".");
    return NULL;
}

static size_t find_index(LabQuestion *question, const Argument *array) {
    const size_t *at = question->element->indices;
    Text *refusal = &question->refusal;
    if (question->element->index_count == 1 && at[0] < argument_elements(array))
        return at[0];
    if (question->element->index_count == 2 && array->is_matrix && at[0] < array->rows &&
        at[1] < array->columns)
        return at[0] * array->columns + at[1];
    text_printf(refusal, "with %s, the last element of %s is %s", question->call, array->name,
                array->name);
    if (array->is_matrix)
        text_printf(refusal, "[%zu][%zu], or %s", array->rows - 1, array->columns - 1, array->name);
    text_printf(refusal, "[%zu]. For another call, give its sizes as in 'cudalab explore'.",
                argument_elements(array) - 1);
    return CHECK_NO_INDEX;
}

static CallInterest begin(void *context, const CallView *call) {
    LabQuestion *question = context;
    const Problem *problem = call->problem;
    if (question->call)
        return SEE_NOTHING;
    question->call = xstrdup(problem->label);
    question->is_failing_call = call->purpose == CALL_THAT_FAILED;
    question->has_result = problem->answers.count > 0;
    question->is_for_cpu = problem->call.is_for_cpu;
    if (!question->has_result || question->is_for_cpu)
        return SEE_NOTHING;
    bool is_asked = *question->element->name;
    const Answer *answer = is_asked ? find_result(question, problem) : problem->answers.largest;
    size_t index = is_asked && answer ? find_index(question, answer->array) : CHECK_NO_INDEX;
    if (answer && !question->refusal.length)
        explain_element(call->checker, problem, answer->argument, index, EFFORT_WHEN_ASKED,
                        &question->explanation);
    return SEE_NOTHING;
}

static const Finding *first_error(const Verdict *verdict) {
    const Finding *first = verdict->findings.items;
    return verdict->findings.count && first->severity == SEVERITY_ERROR ? first : NULL;
}

// The element as a finding of its own, or as a plain sentence if it is right.
static void append_element(Text *out, const Terminal *terminal, const QuotedSource *source,
                           const LabQuestion *question) {
    const Explanation *explanation = &question->explanation;
    Finding finding = explanation->finding;
    char *message =
        xformat("%s%s%s%s%s This is with %s.", explanation->opening, explanation->author ? " " : "",
                explanation->author ? explanation->author : "", finding.message ? " " : "",
                finding.message ? finding.message : "", question->call);
    finding.message = message;
    if (explanation->is_wrong && finding.place.line)
        report_finding_text(out, terminal, source, &finding);
    else
        terminal_append_wrapped(out, terminal, 0, message);
    free(message);
}

static void append_answer(Text *out, const LabQuestion *question, const Verdict *verdict) {
    Terminal terminal = terminal_of(stdout);
    QuotedSource source = {.verdict = verdict};
    const Explanation *explanation = &question->explanation;
    const Finding *error = first_error(verdict);
    // The verdict's finding is about the first wrong element, and knows of the host's copies too.
    bool is_asked = *question->element->name;
    bool is_about_error =
        error && question->is_failing_call && explanation->is_wrong && !is_asked &&
        (error->id == FINDING_WRONG_RESULT || error->id == FINDING_GRID_TOO_SMALL);
    if (error && (!is_asked || !explanation->opening || error->id != FINDING_WRONG_RESULT))
        report_finding_text(out, &terminal, &source, error);
    if (error && !is_asked && explanation->opening && !explanation->is_wrong) {
        text_append(out, "\n");
        terminal_append_wrapped(
            out, &terminal, 0,
            "That is not about a wrong element. To follow one all the same, name it.");
        return;
    }
    if (!explanation->opening) {
        text_append(out, out->length ? "\n" : "");
        terminal_append_wrapped(out, &terminal, 0,
                                explanation->limit ? explanation->limit
                                : question->is_for_cpu
                                    ? "That function runs on the CPU, where "
                                      "values are not followed."
                                    : "There is no array whose values could be "
                                      "followed. 'cudalab trace' follows a thread.");
        return;
    }
    if (!is_about_error) {
        text_append(out, out->length ? "\n" : "");
        append_element(out, &terminal, &source, question);
    }
    report_explanation_text(out, &terminal, &source, explanation);
    why_append_next_step(out, explanation);
}

int why_lab(Workbench *bench, const Instance *instance, const AskedElement *element) {
    if (bench->submissions.items->lab->kind == LAB_PROGRAM)
        die("this lab is a whole program, whose arrays only you know. Name its file and an element "
            "instead: cudalab why FILE.cu 'c[17]'");
    LabQuestion question = {.element = element};
    Observer observer = {
        .context = &question, .begin = begin, .is_single_minded = true, .asks_why = true};
    bench->submissions.items->judges_starter = true;
    Instances instances = {.items = (Instance *)instance, .count = instance != NULL};
    Verdicts verdicts = explore_grade(bench, &instances, &observer, false);
    if (question.refusal.length)
        die("%s", question.refusal.data);
    Text out = {0};
    int status;
    if (!question.call || verdicts.items->problem) {
        status = explore_conclude(&out, &verdicts);
        if (status == EXIT_PASSED)
            die("this lab passes, and its check.c has no check_instance for an example to follow.");
    } else {
        append_answer(&out, &question, verdicts.items);
        print_and_free(&out);
        status = verdicts_exit_status(&verdicts);
        verdicts_free(&verdicts);
    }
    explanation_free(&question.explanation);
    free(question.call);
    return status;
}
