#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/explore.h"
#include "cli/run_request.h"
#include "host/gpu/probe.h"
#include "show/writers/profile_text.h"

#include <string.h>

// ---- A lab ----

typedef struct {
    Text text;
    size_t last_instance;
} LabProfile;

static CallInterest see_last(void *context, const CallView *call) {
    return call->instance == ((LabProfile *)context)->last_instance ? SEE_RESULT : SEE_NOTHING;
}

static void describe(void *context, const CallView *call) {
    Text *out = &((LabProfile *)context)->text;
    const Verdict *verdict = call->verdict;
    Terminal terminal = terminal_of(stdout);
    char *heading = xformat("One call of %s%s%s, on the %s.", call->problem->call.function,
                            *call->problem->label ? " with " : "", call->problem->label,
                            call->is_on_gpu ? "GPU, after one to warm up" : "simulator");
    terminal_append_wrapped(out, &terminal, 0, heading);
    text_append(out, "\n");
    free(heading);
    if (call->is_on_gpu) {
        report_times_text(out, &terminal, &call->result->trace);
        return;
    }
    QuotedSource source = {
        .file = verdict->lab->file, .text = verdict->source, .path = path_shorten(verdict->path)};
    report_counters_text(out, &terminal, &source, &call->result->profile);
    text_append(out, "\n");
}

static int profile_lab(const SizedArguments *sized) {
    Workbench bench;
    const Lab *lab = sized_open(&bench, sized)->lab;
    Instances instances = sized_instances(sized, lab, lab_instance(lab, true));
    if (instances.count > 1)
        usage_error(&sized->command, "give each size once. For several, use 'cudalab explore'.");
    bool on_gpu = sized_uses_gpu(&bench);
    Instance again = instances.items[0];
    if (on_gpu)
        LIST_PUSH(&instances, again);

    LabProfile profile = {.last_instance = instances.count - 1};
    Observer observer = {.context = &profile, .begin = see_last, .end = describe};
    Verdicts verdicts = explore_grade(&bench, &instances, &observer, on_gpu);
    if (on_gpu && !profile.text.length && !verdicts.items->problem) {
        explore_explain_no_times(&profile.text, verdicts.items);
        text_append(&profile.text, "With --device sim you get the simulator's counters.\n\n");
    }
    int status = explore_conclude(&profile.text, &verdicts);
    LIST_FREE(&instances);
    workbench_close(&bench);
    return status;
}

// ---- Any program ----

static void print_times(const SessionResult *result) {
    Terminal terminal = terminal_of(stdout);
    Text out = {0};
    text_append(&out, "\n");
    report_times_text(&out, &terminal, &result->trace);
    terminal_append_wrapped(&out, &terminal, 0,
                            "The first call includes CUDA's start-up, and a kernel's first launch "
                            "includes loading it.");
    print_and_free(&out);
}

static void print_counters(const SessionResult *result) {
    Terminal terminal = terminal_of(stdout);
    Text out = {0};
    text_append(&out, "\n");
    report_counters_text(&out, &terminal, &(QuotedSource){.may_read_files = true},
                         &result->profile);
    print_and_free(&out);
}

static bool has_gpu(void) {
    Toolchain toolchain;
    Text error = {0};
    if (!toolchain_find(&toolchain, &error))
        die("%s", text_string(&error));
    Gpu gpu;
    bool is_usable = gpu_probe(&toolchain, &gpu) == GPU_USABLE;
    gpu_free(&gpu);
    toolchain_free(&toolchain);
    return is_usable;
}

// The command line is that of `cudalab run`, but for a device of "auto", which is the default.
static int profile_program(const Arguments *arguments) {
    Command command = *command_find("run");
    command.name = arguments->command->name;
    Arguments passed = {.command = &command};
    bool is_automatic = true, options_have_ended = false;
    const char **words = arguments->operands.items;
    for (size_t i = 0, count = arguments->operands.count; i < count; i++) {
        options_have_ended |= equal(words[i], "--");
        bool is_pair = equal(words[i], "--device") && i + 1 < count && equal(words[i + 1], "auto");
        if (!options_have_ended && (is_pair || equal(words[i], "--device=auto"))) {
            i += is_pair;
            continue;
        }
        is_automatic &= options_have_ended ||
                        !(equal(words[i], "--device") || starts_with(words[i], "--device="));
        LIST_PUSH(&passed.operands, words[i]);
    }
    RunRequest request;
    run_request_parse(&passed, &request);
    if (request.unchecked)
        usage_error(&command, "--no-check turns the counters off, which leaves nothing to show.");
    request.on_gpu |= is_automatic && has_gpu();
    request.skips_repeats = false;
    request.inspect = request.on_gpu ? print_times : print_counters;
    int status = run_request_execute(&request);
    run_request_free(&request);
    arguments_free(&passed);
    return status;
}

static bool names_program(const Arguments *arguments) {
    bool has_source = false;
    LIST_FOR_EACH (word, &arguments->operands) {
        if (equal(*word, "--"))
            break;
        if (starts_with(*word, "--file") || equal(*word, "--solutions") || equal(*word, "--help") ||
            equal(*word, "-h"))
            return false;
        has_source |= ends_with(*word, ".cu");
    }
    return has_source;
}

static int run(const Arguments *arguments) {
    if (names_program(arguments))
        return profile_program(arguments);
    SizedArguments sized;
    int status = sized_arguments_parse(&sized, arguments) ? profile_lab(&sized) : EXIT_PASSED;
    sized_arguments_free(&sized);
    return status;
}

static const Option options[] = {
    OPTION_FILE,
    OPTION_SOLUTIONS,
    {.name = "--device",
     .value = "auto|sim|gpu",
     .help = "auto (the default) takes the GPU if there is one"},
    SIZED_OPTIONS,
    {0},
};

const Command command_profile = {
    .name = "profile",
    .operands = "LAB [--SIZE VALUE...] | FILE.cu [-- ARGUMENT...]",
    .summary = "see where a GPU's time goes, or the simulator's counters by line",
    .description =
        "On a GPU, lists the time of each kernel, each kind of copy and each CUDA call. On the "
        "simulator, which measures no times, counts each source line's accesses, sectors, bank "
        "passes and divergent branches.\n\n"
        "A LAB is called once, at a typical size or at the one that you give as in 'cudalab "
        "explore'. A FILE.cu runs its own main(), with the options of 'cudalab run'.",
    .options = options,
    .is_unparsed = true,
    .run = run,
};
