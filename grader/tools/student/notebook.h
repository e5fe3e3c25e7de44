// The labs as a Jupyter notebook for Colab.
#pragma once

#include "host/build/paths.h"
#include "lab/catalog.h"

// Appends the notebook: a cell that sets up, and for each lab a cell that shows its README, one
// that saves its file and one that grades it. `repository` may be "", for the student to fill in.
bool notebook_append(Text *out, const Toolchain *toolchain, const LabList *labs,
                     const char *repository, Text *error);
