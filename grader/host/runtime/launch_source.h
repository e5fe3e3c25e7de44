// Answers the simulator's questions about the source behind a launch.
#pragma once

#include "host/runtime/session.h"

// The event must outlive the launch.
SimSource launch_source(LaunchEvent *event);
