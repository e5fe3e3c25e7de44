// For scripts/setup, so that clangd works whichever command comes first.
#include "tools/student/editor.h"
#include "cli/command.h"

static int run(const Arguments *arguments) {
    (void)arguments;
    Toolchain toolchain;
    Text error = {0};
    if (!toolchain_find(&toolchain, &error))
        die("%s", text_string(&error));
    bool is_written = toolchain.workspace && editor_prepare(&toolchain, toolchain.workspace);
    toolchain_free(&toolchain);
    return is_written ? EXIT_PASSED : EXIT_TROUBLE;
}

const Command command_editor = {
    .name = "editor",
    .summary = "write clangd's flags in the workspace",
    .is_hidden = true,
    .run = run,
};
