#pragma once

#include "host/build/paths.h"
#include "tools/publish/bundle.h"

// A ./cudalab that runs this cudalab on the labs beside it, so that the labs' READMEs hold there.
void workspace_add_launcher(Bundle *bundle, const Toolchain *toolchain);
