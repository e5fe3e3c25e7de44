#pragma once

#include "publish/bundle.h"
#include "toolchain/paths.h"

// A ./cudalab that runs this cudalab on the labs beside it, so that the labs' READMEs hold there.
void workspace_add_launcher(Bundle *bundle, const Toolchain *toolchain);
