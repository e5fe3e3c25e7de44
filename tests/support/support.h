// What end-to-end tests share. A failure of a helper itself fails the calling test.
//
//     cudalab_criterion_test(area SOURCES area_test.c DEPENDS test_support)
#pragma once

#include "base/text.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

// Criterion runs each test in a process of its own, so what these return need not be freed.
typedef struct {
    int status; // the exit status, or 128 plus the signal
    const char *out, *err;
    size_t out_length;
} Ran;

typedef struct {
    const char *const *arguments;   // the program first; ends with NULL
    const char *const *environment; // "NAME=value" to set, "NAME" to unset; ends with NULL
    const char *input;              // standard input; empty by default
    const char *folder;             // to run in; by default the scratch folder
} Invocation;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CUDALAB_PROGRAM CUDALAB_BUILD_DIR "/bin/cudalab"
// Ran ran = RUN_CUDALAB("grade", "2", "--solutions");
#define RUN_CUDALAB(...)                                                                           \
    run_program(&(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, __VA_ARGS__)})
// For tests that share a program: `run` and `trace` cache a build by the folder that they run in.
#define RUN_CUDALAB_IN_SOURCES(...)                                                                \
    run_program(&(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, __VA_ARGS__),                    \
                              .folder = CUDALAB_SOURCE_DIR})

Ran run_program(const Invocation *invocation);
// Skips the test, visibly, if the program is not installed.
void require_program(const char *name);
// Opens a page in a browser, with the script in that file added, and returns what the document then
// is. Skips the test if there is no browser.
const char *visit_page(const char *page, const char *script);

// This test's own empty folder, with a space in its name. It is removed when the test ends.
const char *scratch_folder(void);
const char *scratch_path(const char *name);
// These create missing folders and return the file's path.
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *bytes, size_t length);

const char *read_text(const char *path);
// `text` with the first `old`, which must be there, replaced.
const char *replaced(const char *text, const char *old, const char *replacement);
// With each run of blanks as one space, so that it does not matter where lines break.
const char *unwrapped(const char *text);
// The number of the first line that holds `part`, which must be there.
int line_holding(const char *text, const char *part);

json_t *parse_json(const char *text);
// Follows keys and indices: "labs.0.findings.0.id". NULL where the path leads nowhere.
json_t *json_at(json_t *root, const char *path);
// "" or -1 where the path leads to no string or number.
const char *json_text_at(json_t *root, const char *path);
double json_number_at(json_t *root, const char *path);

// Like cr_expect, these let the test go on. An argument may run a program: it is evaluated once.
#define EXPECT_CONTAINS(text, part) expect_part_at(__FILE__, __LINE__, text, part, true)
#define EXPECT_LACKS(text, part) expect_part_at(__FILE__, __LINE__, text, part, false)
#define EXPECT_STATUS(ran, status) expect_status_at(__FILE__, __LINE__, ran, status)
void expect_part_at(const char *file, int line, const char *text, const char *part, bool is_there);
void expect_status_at(const char *file, int line, Ran ran, int status);
