// Finds a kernel that steps through a pitched buffer by its width. Such a kernel uses the padding
// between rows and never comes to the last row; one that means to use the padding does.
#pragma once

#include "device/checks/blame.h"

void pitch_start_launch(Buffer *buffer);
// For an access to a buffer that has rows.
void pitch_check(const Warp *warp, const Op *op, const Access *access);
void pitch_end_launch(const Launch *launch, const Buffer *buffer);

// Adds what the rows tell of an unset byte, and returns the help if they explain it; else NULL.
const char *pitch_explain_unset(Draft *draft, const Buffer *buffer, uint64_t offset);
