// Compares a conformance program's output with its record. Lines must be equal, except that in
//
//     NAME: ~ RELATIVE ABSOLUTE VALUE...
//
// each value may be off by RELATIVE times the recorded one, plus ABSOLUTE.
#pragma once

#define CONFORMANCE_FOLDER CUDALAB_SOURCE_DIR "/tests/conformance"

// Describes each line that differs; "" if none does. The caller frees it.
char *record_differences(const char *record, const char *output);

const char *conformance_program(const char *name);
// Fails the test if `output` differs from the record of that name, and then shows `errors` too.
void expect_record(const char *name, const char *output, const char *errors);
