// A verdict's picture on a page.
#pragma once

#include "judge/verdict.h"

// Does nothing for a verdict without one. The script draws the map, the images and the warps.
void html_picture(Text *out, const Verdict *verdict, size_t most_bytes);
// Once, after the last picture.
void html_picture_script(Text *out);
