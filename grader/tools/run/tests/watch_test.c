#include "tools/run/watch.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <signal.h>

static RunWatch watch;
static SessionHooks hooks;

// As if the launch had begun so long ago.
static void launch_ago(double seconds) {
    static const SimKernelInfo kernel = {.name = "work\033[2J", .place = {"a.cu", 3, 0}};
    hooks = run_watch_start(&watch);
    hooks.before_launch(hooks.context, &(LaunchEvent){.kernel = &kernel});
    watch.start -= seconds;
    watch.launch_start -= seconds;
}

Test(run_watch, logs_a_long_launch_now_and_then, .init = cr_redirect_stderr) {
    launch_ago(3600);
    cr_expect(hooks.keep_going(hooks.context, "work", 75, 100));
    cr_expect(hooks.keep_going(hooks.context, "work", 76, 100));
    fclose(stderr);
    char log[200] = "";
    cr_assert(fread(log, 1, sizeof log - 1, cr_get_redirected_stderr()));
    cr_expect(strstr(log, " s, launch 1, work\\x1b[2J: 75%, 12"), "%s", log);
    cr_expect_eq(strchr(log, '\n'), log + strlen(log) - 1, "%s", log);
}

Test(run_watch, stops_at_an_interruption) {
    Findings findings = {0};
    launch_ago(0);
    raise(SIGINT);
    cr_expect_not(hooks.keep_going(hooks.context, NULL, 0, 0));
    cr_expect_eq(run_watch_finish(&watch, &findings), SIGINT);
    cr_expect_eq(findings.count, 0);
}
