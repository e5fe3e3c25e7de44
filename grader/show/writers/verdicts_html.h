// Verdicts on a page.
#pragma once

#include "judge/grade.h"

// A whole page, of less than 2 MB.
void html_report(Text *out, const char *title, const Verdicts *verdicts);
// A row for each lab, with a link to its section.
void html_verdict_table(Text *out, const Verdicts *verdicts);
// Findings, picture, checks, output and source, shortened to `most_bytes` as far as they can be.
// Only a picture needs the script that html_report adds.
void html_verdict_section(Text *out, const Verdict *verdict, size_t most_bytes);
