#include "tools/student/hints.h"

#include <criterion/criterion.h>

Test(hints, each_heading_gets_its_text) {
    Hints hints = hints_parse("# Title\nIntro\n## Step 1\n\nFirst.\n\n### Aside\nMore.\n\n"
                              "## Notes\nNot a hint.\n## step 2: the guard\nSecond.\n"
                              "## Finding: `race` \nRacy.\n## Finding: no-such\nLost.\n"
                              "## Step 3\n\n## What you just learned\nAll.");
    cr_assert_eq(hints.steps.count, 2);
    cr_expect_str_eq(hints.steps.items[0], "First.\n\n### Aside\nMore.");
    cr_expect_str_eq(hints.steps.items[1], "Second.");
    cr_expect_str_eq(hints.by_finding[FINDING_RACE], "Racy.");
    cr_expect_null(hints.by_finding[FINDING_COMPILE_ERROR]);
    cr_expect_str_eq(hints.learned, "All.");
    hints_free(&hints);
}

Test(hints, a_heading_inside_code_is_code) {
    Hints hints = hints_parse("## Step 1\n```\n## Step 2\n```\n");
    cr_assert_eq(hints.steps.count, 1);
    cr_expect_str_eq(hints.steps.items[0], "```\n## Step 2\n```");
    hints_free(&hints);
}
