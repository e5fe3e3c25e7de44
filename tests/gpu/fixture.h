// The stock labs, for tests that call the grader's functions.
#pragma once

#include "host/build/paths.h"
#include "lab/catalog.h"

extern Toolchain toolchain;
extern Catalog catalog;

void open_catalog(void);
