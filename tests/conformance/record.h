// Compares a conformance program's output with its record. Lines must be equal, except that in
//
//     NAME: ~ RELATIVE ABSOLUTE VALUE...
//
// each value may be off by RELATIVE times the recorded one, plus ABSOLUTE.
#pragma once

// Describes each line that differs; "" if none does. The caller frees it.
char *record_differences(const char *record, const char *output);
