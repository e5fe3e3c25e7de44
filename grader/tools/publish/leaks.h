// A last look at what students are about to get.
#pragma once

#include "lab/catalog.h"
#include "tools/publish/bundle.h"

// Fails the bundle if one of its files holds most of the lines that a solution adds to its starter,
// whatever their layout and comments. `likenesses` gets a line for each file that holds half.
void leaks_check(Bundle *bundle, const LabList *labs, Text *likenesses);
