// Learns what the sandbox does on this machine by trying it.
#include "sandbox/process.h"

#include <stdatomic.h>
#include <stdlib.h>

static ProcessResult run_confined_shell(const char *script, const char *argument) {
    ProcessSpec spec = {.argv = (const char *[]){"/bin/sh", "-c", script, "sh", argument, NULL},
                        .limits = {.wall_seconds = 60},
                        .confinement = &(Confinement){0}};
    return process_run(&spec, NULL, NULL);
}

SandboxLayers sandbox_probe(void) {
    static atomic_int remembered = -1;
    if (remembered < 0)
        remembered = (int)run_confined_shell(":", NULL).layers;
    return (SandboxLayers)remembered;
}

bool sandbox_hides(const char *path) {
    char *absolute = realpath(path, NULL);
    if (!absolute)
        return false;
    ProcessResult result = run_confined_shell(": < \"$1\"", absolute);
    free(absolute);
    return result.end == PROCESS_EXITED && result.exit_status != 0;
}
