// What it costs to start a program under each fallback, beside a bare posix_spawn.
#include "base/clock.h"
#include "host/sandbox/process.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 101 };

static const char *const true_argv[] = {"/bin/true", NULL};

static int by_value(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// Without a spec, the bare way.
static double median_milliseconds(const ProcessSpec *spec, SandboxLayers *layers) {
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        double start = clock_seconds();
        pid_t pid;
        if (spec) {
            ProcessResult result = process_run(spec, NULL, NULL);
            if (!process_succeeded(&result))
                die("%s %s", true_argv[0], process_describe(&result));
            *layers = result.layers;
        } else if (posix_spawn(&pid, true_argv[0], NULL, NULL, (char **)true_argv, environ) == 0) {
            waitpid(pid, NULL, 0);
        }
        times[run] = clock_seconds() - start;
    }
    qsort(times, RUNS, sizeof *times, by_value);
    return times[RUNS / 2] * 1e3;
}

static void measure(const Confinement *confinement, double bare) {
    SandboxLayers layers = 0;
    ProcessSpec spec = {.argv = true_argv, .confinement = confinement};
    double time = median_milliseconds(&spec, &layers);
    char *names = sandbox_layers_text(layers);
    printf("%-42s %5.1f ms  %4.1fx\n", names, time, time / bare);
    free(names);
}

int main(void) {
    double bare = median_milliseconds(NULL, NULL);
    printf("%-42s %5.1f ms\n", "bare posix_spawn", bare);
    measure(NULL, bare);
    const char *fallbacks[] = {"", "namespaces", "namespaces,landlock"};
    for (size_t i = 0; i < COUNT_OF(fallbacks); i++) {
        setenv("CUDALAB_SANDBOX_OFF", fallbacks[i], 1);
        measure(&(Confinement){0}, bare);
    }
    return 0;
}
