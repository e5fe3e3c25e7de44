#include "grade/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT "Hello from block %d, thread %d\n"

static bool has_the_form(const char *text) {
    int length = 0;
    sscanf(text, "Hello from block %*[-0-9], thread %*[-0-9]%n", &length);
    return length && strcmp(text + length, "\n") == 0;
}

static bool each_prints_its_own(Checker *checker, const CallOutcome *outcome) {
    for (size_t i = 0; i < outcome->print_count; i++) {
        const KernelPrint *print = &outcome->prints[i];
        char line[64];
        snprintf(line, sizeof line, FORMAT, (int)print->block, (int)print->thread);
        if (strcmp(print->text, line) == 0)
            continue;
        if (outcome->breaks_rule && has_the_form(print->text)) {
            check_give_up(checker);
            return false;
        }
        int length = (int)strcspn(print->text, "\n");
        check_fail(
            checker, "wrong-result", print->line,
            has_the_form(print->text)
                ? "The form is right, but a number is not. An Idx says which block or thread this "
                  "is; a Dim says how many there are."
                : "Each thread prints its own line and nothing else, in one printf: the output of "
                  "separate calls gets mixed with that of other threads.",
            "Thread %d of block %d printed \"%.*s%s\" instead of \"%.*s\\n\".", (int)print->thread,
            (int)print->block, length, print->text, print->text[length] ? "\\n" : "",
            (int)strlen(line) - 1, line);
        return false;
    }
    return true;
}

// Counts each thread's line in the output. The host may print other things beside them.
static int *count_lines(const char *output, int blocks, int threads) {
    int *counts = calloc((size_t)blocks * threads, sizeof *counts);
    for (const char *at = output; counts && (at = strstr(at, "Hello from block ")); at++) {
        char *rest;
        long block = strtol(at + strlen("Hello from block "), &rest, 10);
        long thread = strncmp(rest, ", thread ", 9) == 0 ? strtol(rest + 9, &rest, 10) : -1;
        if (*rest == '\n' && block >= 0 && block < blocks && thread >= 0 && thread < threads)
            counts[block * threads + thread]++;
    }
    return counts;
}

static void try_shape(Checker *checker, int blocks, int threads) {
    const CallOutcome *outcome =
        check_call(checker, &(Call){.function = "hello_threads",
                                    .arguments = {number("blocks", TYPE_INT, blocks),
                                                  number("threads_per_block", TYPE_INT, threads)},
                                    .rules = {.blocks = blocks, .threads_per_block = threads}});
    if (!outcome || !each_prints_its_own(checker, outcome))
        return;
    int *counts = count_lines(outcome->output, blocks, threads), rank = 0;
    while (counts && rank < blocks * threads && counts[rank] == 1)
        rank++;
    int line = outcome->print_count ? outcome->prints[0].line : outcome->launch_line;
    line = line ? line : check_line(checker, "hello_threads", LINE_USING, 0);
    if (counts && rank < blocks * threads && outcome->breaks_rule)
        check_give_up(checker);
    else if (counts && rank < blocks * threads)
        check_fail(checker, "wrong-result", line,
                   outcome->launches ? "Every thread of the launch must call printf exactly once."
                                     : "A kernel runs only when it is launched, with <<< and >>>.",
                   "With blocks = %d and threads_per_block = %d, the line of thread %d of block %d "
                   "was printed %d times instead of once.",
                   blocks, threads, rank % threads, rank / threads, counts[rank]);
    else if (!check_is_on_gpu(checker) && outcome->print_count < (size_t)blocks * threads)
        check_fail(checker, "not-on-gpu", line, "Launch a kernel in which every thread prints.",
                   "The lines are right, but the CPU printed them.");
    free(counts);
}

void check_lab(Checker *checker) {
    check_begin(checker, "result");
    const int shapes[][2] = {{2, 4}, {1, 1}, {1, 5}, {3, 1}, {3, 33}, {40, 7}, {2, 1024}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        try_shape(checker, shapes[i][0], shapes[i][1]);
    int blocks = check_random(checker, 4, 12);
    try_shape(checker, blocks, check_random(checker, 34, 200));
}

void check_instance(Checker *checker) {
    int blocks = check_parameter(checker, "blocks", 1, 30);
    try_shape(checker, blocks, check_parameter(checker, "threads", 1, 1024));
}
