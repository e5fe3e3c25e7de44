#include "base/words.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "host/build/stand_in.h"

#include <stdio.h>

static bool asks_for_help(const Arguments *arguments) {
    return arguments->operands.count == 1 && (equal(arguments->operands.items[0], "--help") ||
                                              equal(arguments->operands.items[0], "-h"));
}

static int stand_in(const Arguments *arguments) {
    if (!arguments->operands.count)
        usage_error(arguments->command, "name the files to compile, as for nvcc.");
    if (asks_for_help(arguments)) {
        help_print_command(arguments->command);
        return EXIT_PASSED;
    }
    Words words = {0};
    LIST_FOR_EACH (word, &arguments->operands)
        words_add(&words, *word);
    Toolchain toolchain;
    Text error = {0};
    int status = toolchain_find(&toolchain, &error)
                     ? stand_in_for_nvcc(&toolchain, words.items, &error)
                     : -1;
    if (status < 0)
        fprintf(stderr, "cudalab: %s\n", text_string(&error));
    text_free(&error);
    toolchain_free(&toolchain);
    words_free(&words);
    return status < 0 ? EXIT_TROUBLE : status;
}

const Command command_nvcc = {
    .name = "nvcc",
    .operands = "NVCC-ARGUMENT...",
    .summary = "stand in for nvcc, making programs that run on the simulator",
    .description =
        "Takes nvcc's own arguments. The programs that it links run on the simulator, checked, "
        "and print their findings on standard error. Use it in another project's build:\n\n"
        "  make NVCC=\"cudalab nvcc\"\n"
        "  cmake -B build -DCMAKE_CUDA_COMPILER=cudalab-nvcc\n\n"
        "Whatever architecture is asked for, the code is compiled for compute capability 8.0.",
    .is_unparsed = true,
    .run = stand_in,
};
