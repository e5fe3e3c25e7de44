// What the sandbox's tests share.
#pragma once

#include "host/sandbox/process.h"
#include "support/support.h"

// A copy of the subject program that any user can run, wherever the checkout is.
const char *subject_path(void);
// A new folder in the test's own, with the given permissions.
const char *make_folder(const char *name, int mode);

// Runs the subject; `confinement` may be NULL.
ProcessResult run_subject(const char *action, const char *argument, ProcessLimits limits,
                          const Confinement *confinement);

// Listens on a free loopback port, whose number is put in `port`.
int listen_on_loopback(int type, const char **port);
// Within half a minute.
bool becomes_readable(int fd);

#define EXPECT_END(result, expected)                                                               \
    cr_expect_eq((result).end, expected, "it %s", process_describe(&(result)))
#define EXPECT_LIMIT(result, expected)                                                             \
    cr_expect((result).end == PROCESS_LIMITED && (result).limit == (expected), "it %s",            \
              process_describe(&(result)))
