// Finds a line to blame in host code, which leaves no trace to follow.
#pragma once

// The first line in the body of `function` that uses its parameter number `parameter` (from 0), or
// 0 if there is none.
int source_line_using(const char *source, const char *function, int parameter);
