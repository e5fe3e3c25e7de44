#include "fixture.h"

#include <criterion/criterion.h>

Toolchain toolchain;
Course course;

void open_course(void) {
    Text error = {0};
    cr_assert(toolchain_find(&toolchain, &error) && course_open(&course, toolchain.labs, &error),
              "%s", text_string(&error));
}
