#include "judge/debugging.h"

#include "judge/call.h"

static BuildStatus open_program(const Checker *checker, const Verdict *verdict, Words *options,
                                HostProgram *program) {
    BuildRequest request = verdict_build_request(verdict);
    words_add_all(options, request.options);
    words_add(options, "-G");
    request.options = options->items;
    request.keep_going = checker->keep_going;
    request.context = checker->context;
    return host_program_open(program, NULL, &request, &checker->program->config);
}

// Checking them is also what finds their addresses.
static void find_entry_points(const Lab *lab, Symbols *symbols) {
    Findings known = {0};
    for (size_t i = 0; lab->kind != LAB_PROGRAM && i < lab->entry_points.count; i++)
        symbols_check_entry_point(symbols, lab->entry_points.items[i].prototype, NULL, &known);
    findings_free(&known);
}

bool debugging_open(Debugging *debugging, const Checker *usual, const Verdict *verdict) {
    *debugging = (Debugging){.checker = {.verdict = &debugging->spare,
                                         .lab = usual->lab,
                                         .program = &debugging->program,
                                         .entry_places = usual->entry_places,
                                         .multiprocessors = usual->multiprocessors,
                                         .sees_launches = true,
                                         .keep_going = usual->keep_going,
                                         .context = usual->context,
                                         .showing.is_debugging = true}};
    verdict_init_spare(&debugging->spare, verdict);
    if (open_program(usual, &debugging->spare, &debugging->options, &debugging->program) !=
        BUILD_OK)
        return false;
    find_entry_points(usual->lab, debugging->program.config.symbols);
    return true;
}

void debugging_close(Debugging *debugging) {
    checker_free(&debugging->checker);
    verdict_free(&debugging->spare);
    host_program_close(&debugging->program);
    words_free(&debugging->options);
}

void debugging_offer(const Checker *checker, CallView view) {
    const Observer *debugger = checker->showing.observer->debugger;
    CallInterest interest = debugger->begin(debugger->context, &view);
    if (interest == SEE_NOTHING)
        return;
    Debugging debugging;
    if (debugging_open(&debugging, checker, view.verdict)) {
        debugging.checker.showing.observer = debugger;
        debugging.checker.showing.instance = checker->showing.instance;
        call_show(&debugging.checker, view, interest);
    }
    debugging_close(&debugging);
}
