// Verdicts for GitHub Actions and for Gradescope (docs/handout.md). Both are VerdictWriters.
#pragma once

#include "show/writers/verdicts.h"

// Annotations, then the text report. Also appends a job summary to the file $GITHUB_STEP_SUMMARY.
void report_github(Text *out, const Terminal *terminal, const Verdicts *verdicts);
// The contents of results.json. A `todo` without a source is a lab that was not handed in.
void report_gradescope(Text *out, const Terminal *terminal, const Verdicts *verdicts);
