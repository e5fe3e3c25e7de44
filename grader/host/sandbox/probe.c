// Learns what the sandbox does on this machine by trying it.
#include "host/sandbox/probe.h"

#include "host/sandbox/process.h"

#include <stdatomic.h>
#include <stdlib.h>

static ProcessResult run_confined_shell(const char *script, const char *argument) {
    ProcessSpec spec = {.argv = (const char *[]){"/bin/sh", "-c", script, "sh", argument, NULL},
                        .limits = {.wall_seconds = 60},
                        .confinement = &(Confinement){0}};
    return process_run(&spec, NULL, NULL);
}

// All bits, which no program has, until one has run.
static atomic_uint common_layers = ~0u;

void probe_note(SandboxLayers layers) {
    common_layers &= layers;
}

SandboxLayers sandbox_probe(void) {
    if (common_layers == ~0u)
        probe_note(run_confined_shell(":", NULL).layers);
    return common_layers;
}

bool sandbox_hides(const char *path) {
    char *absolute = realpath(path, NULL);
    if (!absolute)
        return false;
    ProcessResult result = run_confined_shell(": < \"$1\"", absolute);
    free(absolute);
    return result.end == PROCESS_EXITED && result.exit_status != 0;
}
