#include "fixture.h"

#include <criterion/criterion.h>

Toolchain toolchain;
Catalog catalog;

void open_catalog(void) {
    Text error = {0};
    cr_assert(toolchain_find(&toolchain, &error) && catalog_open(&catalog, toolchain.labs, &error),
              "%s", text_string(&error));
}
