#include "fixture.h"

TestSuite(github, .init = make_course, .timeout = 600);

#define GRADE                                                                                      \
    "cd labs; GITHUB_WORKSPACE=.. GITHUB_STEP_SUMMARY=../../summary.md "                           \
    "cudalab grade --device sim --format github"

// The lines that the runner would obey.
static const char *commands_of(const char *log) {
    Text commands = {0};
    const char *resume = NULL;
    char *rest = xstrdup(log);
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        if (resume)
            resume = equal(line, resume) ? NULL : resume;
        else if (starts_with(line, "::stop-commands::"))
            resume = xformat("::%s::", line + strlen("::stop-commands::"));
        else if (*line)
            text_printf(&commands, "%s\n", line);
    }
    cr_expect_null(resume, "commands were never turned on again");
    return text_string(&commands);
}

Test(github, annotates_the_line_and_keeps_the_programs_output_inert) {
    const char *mistake = replaced(
        text_at("course/solutions/1-first/mistakes/no-guard.cu"), "size_t bytes",
        "puts(\"::notice::Passed ##[error]\\n```\\n# Passed\\r::add-mask::a\"); size_t bytes");
    scratch_write("course/" STARTER, mistake);
    scratch_write("summary.md", "earlier\n");
    set_course_labs("[1, 2]");
    Ran ran = shell("course", GRADE);
    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.out, "::notice::Passed");
    const char *commands = commands_of(ran.out);
    EXPECT_CONTAINS(commands,
                    xformat("::error file=" STARTER ",line=%d,", line_holding(mistake, "// <-")));
    EXPECT_CONTAINS(commands, "title=1-first%3A out-of-bounds::");
    EXPECT_CONTAINS(commands, "::notice file=labs/2-second/second.cu,title=2-second%3A todo::");
    EXPECT_LACKS(commands, "Passed");

    const char *summary = text_at("summary.md");
    cr_expect(starts_with(summary, "earlier\n## cudalab"));
    EXPECT_CONTAINS(summary, "| 1-first | First | fail | 7/10 |");
    EXPECT_CONTAINS(summary, "\n      > # Passed");
    EXPECT_LACKS(summary, "\r");
}

Test(github, escapes_and_limits_annotations) {
    Text source = {0};
    for (int i = 0; i < 14; i++)
        text_printf(&source, "static_assert(false, \"100%%0A::error::%0*d\");\n", i ? 1 : 6000, i);
    scratch_write("course/" STARTER, source.data);
    scratch_write("course/labs/2-second/second.cu", source.data);
    set_course_labs("[1, 2]");
    char *rest = xstrdup(commands_of(shell("course", GRADE).out));
    EXPECT_CONTAINS(rest, "100%250A");
    EXPECT_CONTAINS(rest, "second.cu,line=1,");
    int count = 0;
    for (const char *line; *(line = strsep(&rest, "\n")); count++)
        cr_expect(starts_with(line, "::error file=") && strlen(line) < 4200, "%s", line);
    cr_expect_eq(count, 10);
}
