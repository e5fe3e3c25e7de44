#include "host/build/wrapper.h"

#include "base/files.h"
#include "host/sandbox/process.h"

#include <stdlib.h>
#include <string.h>

#define OWN_FOLDER_LINE "#$ _HERE_="

static bool is_beside_its_profile(const char *nvcc) {
    char *profile = xformat("%s.profile", nvcc);
    bool exists = file_exists(profile);
    free(profile);
    return exists;
}

// A dry run begins by printing nvcc's own folder. NULL if it does not.
static char *ask_for_compiler(const char *wrapper, const char *host_compiler) {
    Text said = {0};
    ProcessSpec spec = {
        .argv = (const char *[]){wrapper, "-ccbin", host_compiler, "--dryrun", "-E", "-x", "cu",
                                 "/dev/null", NULL},
        // The wrapper may be cudalab-nvcc, which must not start itself again.
        .environment = (const char *[]){"CUDALAB_NVCC=/dev/null", NULL},
        .limits = {.wall_seconds = 60, .output_bytes = 1 << 20},
    };
    process_run(&spec, &said, &said);

    const char *folder = strstr(text_string(&said), OWN_FOLDER_LINE);
    char *nvcc = NULL;
    if (folder) {
        folder += strlen(OWN_FOLDER_LINE);
        nvcc = xformat("%.*s/nvcc", (int)strcspn(folder, "\n"), folder);
    }
    text_free(&said);
    return nvcc;
}

char *nvcc_unwrap(const char *nvcc, const char *host_compiler) {
    // nvcc looks for its parts beside the name that it was called by, so links must be resolved.
    char *resolved = path_resolve(nvcc);
    // By the name given, since a wrapper such as ccache acts on the name that it was called by.
    char *inner = is_beside_its_profile(resolved) ? NULL : ask_for_compiler(nvcc, host_compiler);
    if (inner && file_exists(inner)) {
        free(resolved);
        resolved = path_resolve(inner);
    }
    free(inner);
    return resolved;
}
