// Grades types.cu with the lab 90-types, for the tests on the simulator and on a GPU.
#pragma once

#include "support/support.h"

#define TYPES_LAB CUDALAB_SOURCE_DIR "/tests/typed/90-types"
#define TYPES_FILE CUDALAB_SOURCE_DIR "/tests/typed/types.cu"

// As in types.cu.
typedef enum {
    NONE,
    WRONG_ELEMENT,
    WRONG_RETURN,
    SHORT_GRID,
    SHORT_DOWNLOAD,
    NO_DOWNLOAD,
    ON_CPU,
    BUSY_THREADS,
    OTHER,
} TypesMistake;

// The lab's verdict. `environment` chooses the call: see its check.c.
json_t *types_grade(const char *device, const char *file, const char *const *environment);
// The first finding, which must have this id and these words.
json_t *types_expect_finding(const char *device, const char *function, TypesMistake mistake,
                             const char *id, const char *words);
// One wrong element, and one wrong returned value, of each type.
void types_expect_each_noticed(const char *device);
