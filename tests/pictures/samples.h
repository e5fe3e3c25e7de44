#pragma once

#include "support/support.h"

#define VECTORS (CUDALAB_SOURCE_DIR "/tests/pictures/vectors.cu")
#define MATRICES (CUDALAB_SOURCE_DIR "/tests/pictures/matrices.cu")
#define SOLUTIONS CUDALAB_SOURCE_DIR "/solutions/"
#define ON_SIMULATOR(command, ...)                                                                 \
    run_program(&(Invocation){                                                                     \
        .arguments = WORDS((CUDALAB_PROGRAM), command, "--device", "sim", __VA_ARGS__)})

// Plain ASCII, within 80 columns but for lines that name a file.
static inline void expect_plain_and_narrow(const char *text) {
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1) {
        size_t length = strcspn(line, "\n");
        cr_expect(length <= 80 || memmem(line, length, ".cu:", 4), "too wide: %.200s", line);
        for (size_t i = 0; i < length; i++)
            cr_assert(line[i] >= ' ' && line[i] <= '~', "not plain: %.200s", line);
    }
}
