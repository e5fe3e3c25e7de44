#include "cli/publishing.h"

static int run(const Arguments *arguments) {
    const char *folder = publishing_operand(arguments);
    Toolchain toolchain = publishing_toolchain();
    Text message = {0};
    Publication outcome = publish_workspace(&toolchain, folder, &message);
    toolchain_free(&toolchain);
    return publishing_conclude(outcome, &message);
}

const Command command_init = {
    .name = "init",
    .operands = "DIR",
    .summary = "make a folder with the labs, to work in",
    .description = "Copies the labs, their solutions and the manual into DIR. In that folder and "
                   "below it, every command works on those labs.\n\n"
                   "Run it again after an upgrade: it renews the files that you have not edited.",
    .run = run,
};
