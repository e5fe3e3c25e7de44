// The student's loop: grades a file whenever it is saved.
#pragma once

#include "tools/student/progress.h"

// Watches every file of `progress`, beginning with the one at `first`, until q, Ctrl-C or SIGTERM.
void watch_labs(Progress *progress, size_t first, bool uses_inotify);
