// A graded file's source on a page.
#pragma once

#include "judge/verdict.h"

// The numbered, coloured line that `place` names, if it is in the graded file.
void html_source_excerpt(Text *out, const Verdict *verdict, SourcePlace place);
// The file, with a label under each line that a finding names. Past `most_bytes` of it, only
// those lines and their neighbours. Each line's id is the lab's, a dash and its number.
void html_source(Text *out, const Verdict *verdict, size_t most_bytes);
