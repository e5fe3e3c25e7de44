// The command line of `cudalab run`, in which its own options mix with nvcc's.
#pragma once

#include "cli/command.h"
#include "tools/run/run.h"

// Returns false if it printed the help instead. Wrong usage ends the program.
bool run_request_parse(const Arguments *arguments, RunRequest *request);
