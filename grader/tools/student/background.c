#include "tools/student/background.h"

#include <sys/eventfd.h>
#include <unistd.h>

static bool keep_going(void *context) {
    return !((Background *)context)->is_cancelled;
}

static void *grade(void *context) {
    Background *background = context;
    background->verdicts = grade_all(&background->options, &(Submissions){&background->file, 1, 1});
    eventfd_write(background->done, 1);
    return NULL;
}

void background_start(Background *background, const GradeOptions *options, const Lab *lab,
                      const char *path) {
    background_cancel(background);
    background->options = *options;
    background->options.keep_going = keep_going;
    background->options.context = background;
    background->file = (Submission){.lab = lab, .path = path};
    background->is_cancelled = false;
    background->done = eventfd(0, EFD_CLOEXEC);
    if (background->done < 0 || pthread_create(&background->thread, NULL, grade, background) != 0)
        die("cannot start a thread: the machine is short of memory, processes or open files");
    background->is_running = true;
}

Verdicts background_finish(Background *background) {
    pthread_join(background->thread, NULL);
    close(background->done);
    background->is_running = false;
    return background->verdicts;
}

void background_cancel(Background *background) {
    if (!background->is_running)
        return;
    background->is_cancelled = true;
    Verdicts dropped = background_finish(background);
    verdicts_free(&dropped);
}
