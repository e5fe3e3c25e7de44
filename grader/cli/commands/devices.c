#include "cli/command.h"
#include "show/writers/devices_report.h"

static int run(const Arguments *arguments) {
    Toolchain toolchain;
    Text out = {0}, error = {0};
    Gpu gpu = {0};
    if (toolchain_find(&toolchain, &error))
        gpu_probe(&toolchain, &gpu);
    else
        gpu.note = text_take(&error);

    Terminal terminal = terminal_of(stdout);
    if (equal(arguments_value(arguments, "--format", "text"), "json"))
        devices_report_json(&out, &gpu);
    else
        devices_report_text(&out, &terminal, &gpu);
    print_and_free(&out);
    gpu_free(&gpu);
    toolchain_free(&toolchain);
    return EXIT_PASSED;
}

static const Option options[] = {
    {.name = "--format", .value = "text|json", .help = "of the report (default text)"},
    {0},
};

const Command command_devices = {
    .name = "devices",
    .summary = "show the limits of the simulated devices, and of your GPU",
    .options = options,
    .run = run,
};
