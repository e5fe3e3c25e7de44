#include "cli/explore.h"

#include "show/writers/terminal.h"

enum { SMALLEST_SCALED = 100, SMALLEST_STEP = 4, SIMULATED_STEPS = 5, TIMED_STEPS = 11 };

static bool is_launch_shape(const LabParameter *parameter) {
    return equal(parameter->name, "blocks") || equal(parameter->name, "threads");
}

// Unlike a radius, say, which stays small.
static bool is_size(const LabParameter *parameter) {
    return !is_launch_shape(parameter) && parameter->typical >= SMALLEST_SCALED;
}

static size_t count_given_sizes(const SizedArguments *sized, const Lab *lab, size_t *sizes) {
    size_t given = 0;
    *sizes = 0;
    LIST_FOR_EACH (parameter, &lab->parameters) {
        *sizes += is_size(parameter);
        given += is_size(parameter) && sized_is_given(sized, parameter);
    }
    return given;
}

// Each step has about four times the elements of the one before. The last is `steps_beyond` past
// the lab's typical size.
static Instances ladder(const SizedArguments *sized, const Lab *lab, int steps, int steps_beyond) {
    size_t sizes;
    count_given_sizes(sized, lab, &sizes);
    Instances all = {0};
    for (int step = steps_beyond + 1 - steps; step <= steps_beyond; step++) {
        Instance base = lab_instance(lab, true);
        int doublings = sizes == 1 ? 2 * step : step;
        bool is_too_small = false;
        for (size_t i = 0; i < lab->parameters.count; i++) {
            int value = doublings < 0 ? base.values[i] >> -doublings : base.values[i] << doublings;
            if (!is_size(&lab->parameters.items[i]))
                continue;
            base.values[i] = value;
            is_too_small |= value < SMALLEST_STEP;
        }
        if (is_too_small)
            continue;
        Instances some = sized_instances(sized, lab, base);
        LIST_FOR_EACH (instance, &some)
            LIST_PUSH(&all, *instance);
        LIST_FREE(&some);
    }
    return all;
}

// --sweep tries the launch shapes that were left open. Returns whether there were any.
static bool add_shapes(SizedArguments *sized, const Lab *lab) {
    size_t before = sized->given.count;
    LIST_FOR_EACH (parameter, &lab->parameters) {
        if (equal(parameter->name, "blocks") && !sized_is_given(sized, parameter))
            WORDS_ADD(&sized->given, "--blocks", "1", "--blocks", "4", "--blocks", "16");
        if (equal(parameter->name, "threads") && !sized_is_given(sized, parameter))
            WORDS_ADD(&sized->given, "--threads", "1", "--threads", "32", "--threads", "256",
                      "--threads", "1024");
    }
    return sized->given.count > before;
}

static void suggest_more(const Lab *lab, Instance instance) {
    Terminal terminal = terminal_of(stdout);
    char *options = instance_as_options(lab, instance);
    char *advice = xformat("Change any of %s, or add --sweep.", options);
    Text out = {0};
    terminal_append_wrapped(&out, &terminal, 0, advice);
    print_and_free(&out);
    free(advice);
    free(options);
}

// Without a size to go by, the GPU climbs a ladder of them.
static int time_on_gpu(Workbench *bench, const SizedArguments *sized, const Instances *chosen) {
    const Lab *lab = bench->submissions.items->lab;
    size_t sizes, given = count_given_sizes(sized, lab, &sizes);
    Instances timed = sized_instances(sized, lab, chosen->items[0]);
    if (sizes && !given) {
        bool is_one_shape = timed.count == 1;
        LIST_FREE(&timed);
        timed = is_one_shape ? ladder(sized, lab, TIMED_STEPS, 2) : ladder(sized, lab, 1, 0);
    }
    bool sizes_rise = true;
    for (size_t row = 1; row < timed.count; row++) {
        for (size_t i = 0; i < lab->parameters.count; i++) {
            int value = timed.items[row].values[i], previous = timed.items[row - 1].values[i];
            sizes_rise &=
                is_size(&lab->parameters.items[i]) ? value >= previous : value == previous;
        }
    }
    int status = explore_times(bench, &timed, sizes_rise);
    LIST_FREE(&timed);
    return status;
}

static int explore(Workbench *bench, SizedArguments *sized) {
    const Lab *lab = sized_open(bench, sized)->lab;
    bool is_for_gpu = bench->options.device == DEVICE_GPU, uses_gpu = sized_uses_gpu(bench);
    size_t sizes, given = count_given_sizes(sized, lab, &sizes);
    bool sweeps = arguments_flag(&sized->own, "--sweep");
    bool sweeps_shapes = sweeps && add_shapes(sized, lab);
    Instances instances = sweeps_shapes ? ladder(sized, lab, 1, -3)
                          : sweeps && given < sizes
                              ? ladder(sized, lab, SIMULATED_STEPS, 0)
                              : sized_instances(sized, lab, lab_instance(lab, false));
    int status = is_for_gpu            ? EXIT_PASSED
                 : instances.count > 1 ? explore_sweep(bench, &instances)
                                       : explore_call(bench, instances.items[0]);
    if (uses_gpu && status == EXIT_PASSED)
        status = time_on_gpu(bench, sized, &instances);
    else if (uses_gpu && status == EXIT_TROUBLE)
        fputs("With --device gpu, larger sizes run on the GPU alone.\n", stderr);
    if (!sized->given.count && !sweeps && lab->parameters.count && status != EXIT_TROUBLE)
        suggest_more(lab, instances.items[0]);
    LIST_FREE(&instances);
    workbench_close(bench);
    return status;
}

static int run(const Arguments *arguments) {
    SizedArguments sized;
    Workbench bench;
    int status = sized_arguments_parse(&sized, arguments) ? explore(&bench, &sized) : EXIT_PASSED;
    sized_arguments_free(&sized);
    return status;
}

static const Option options[] = {
    OPTION_FILE,
    OPTION_SOLUTIONS,
    {.name = "--sweep", .help = "try several launch shapes, or sizes if the lab takes no shape"},
    {.name = "--device",
     .value = "auto|sim|gpu",
     .help = "sim shows the threads, gpu the times, and auto (the default) both if it can"},
    SIZED_OPTIONS,
    {0},
};

const Command command_explore = {
    .name = "explore",
    .operands = "LAB [--SIZE VALUE...]",
    .summary = "run a lab at any size or launch shape, and see who handled what",
    .description =
        "Makes one call of a lab's function, draws which thread handled which element, and "
        "compares the result with the CPU's. On a GPU it also compares their times, and finds the "
        "size at which the GPU starts to win.\n\n"
        "Each of the lab's sizes is an option, as in --n 2^20, or --n 10 --blocks 1 --threads 5. "
        "Run it without any to see their names. Repeat one, or give a range that doubles, such as "
        "--threads 32..1024, for a table of all the combinations.",
    .options = options,
    .is_unparsed = true,
    .run = run,
};
