// What libcudalab_harness.so offers the other libraries in a program. It connects to the grader
// when it is loaded, reports crashes, and with -Wl,--wrap=main -rdynamic serves entry points.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CUDALAB_EXPORT __attribute__((visibility("default")))

// Whether a grader started this program.
CUDALAB_EXPORT bool cudalab_is_connected(void);

#define CUDALAB_MAX_RECORD_BYTES 32768

// Hands bytes to the session's back end (SessionBackend.receive), and waits until it has them. From
// any thread. With `with_backtrace` the back end also learns the line that led here.
CUDALAB_EXPORT void cudalab_send_record(const void *bytes, size_t size, bool with_backtrace);

// A back end's library calls this from its constructor. `before` runs before each entry point, and
// `after` when that has returned or called exit(). Either may be NULL.
CUDALAB_EXPORT void cudalab_around_entry_points(void (*before)(void), void (*after)(void));

// Reports that the program has reached something that the simulator lacks, and ends it.
CUDALAB_EXPORT _Noreturn void cudalab_unsupported(const char *name);
