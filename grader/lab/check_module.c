#include "lab/check_module.h"

#include "base/files.h"
#include "base/sha256.h"
#include "base/source.h"
#include "base/words.h"
#include "host/sandbox/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The build leaves a copy of each check.c beside its module.
static char *find_built(const Toolchain *toolchain, const Lab *lab, const char *source) {
    char *copy_path = xformat("%s/checks/%s.c", toolchain->client, lab->id);
    char *module = xformat("%s/checks/%s.so", toolchain->client, lab->id);
    Text copy = {0}, ignored = {0};
    if (source_read(copy_path, &copy, &ignored) != SOURCE_OK ||
        !equal(text_string(&copy), source) || !file_exists(module)) {
        free(module);
        module = NULL;
    }
    text_free(&copy);
    text_free(&ignored);
    free(copy_path);
    return module;
}

// A check is the instructor's code, so it is compiled and run without the sandbox.
static bool compile(const Toolchain *toolchain, const char *path, const char *module, Text *error) {
    char *include = xformat("-I%s/include", toolchain->client);
    char *draft = xformat("%s.%d.tmp", module, (int)gettid());
    Words argv = {0};
    WORDS_ADD(&argv, toolchain->host_compiler, "-O2", "-shared", "-fPIC", include, "-o", draft);
    WORDS_ADD(&argv, "-Werror=implicit-function-declaration", "-xc", path, "-lm");
    Text messages = {0};
    ProcessResult result = process_run(&(ProcessSpec){.argv = argv.items}, &messages, &messages);
    bool was_built = process_succeeded(&result) && rename(draft, module) == 0;
    if (!was_built)
        text_printf(error, "cannot compile %s\n%s%s", path, text_string(&messages), result.failure);
    text_free(&messages);
    words_free(&argv);
    free(draft);
    free(include);
    return was_built;
}

static Digest cache_key(const char *header, const char *source) {
    Sha256 hash = {0};
    sha256_add_string(&hash, header);
    sha256_add_string(&hash, source);
    return sha256_finish(hash);
}

static char *find_or_compile(const Toolchain *toolchain, const char *path, const char *source,
                             const char *header_name, Text *error) {
    char *header_path = xformat("%s/include/%s", toolchain->client, header_name);
    char *folder = xformat("%s/checks", toolchain->cache), *module = NULL;
    Text header = {0};
    if (!file_read(header_path, SOURCE_MAX_BYTES, &header))
        text_printf(error, "cannot read %s: %s", header_path, strerror(errno));
    else if (!folder_create(folder))
        text_printf(error, "cannot create %s: %s", folder, strerror(errno));
    else
        module = xformat("%s/%s.so", folder, cache_key(header.data, source).hex);
    if (module && !file_exists(module) && !compile(toolchain, path, module, error)) {
        free(module);
        module = NULL;
    }
    text_free(&header);
    free(folder);
    free(header_path);
    return module;
}

static void *open_module(const Toolchain *toolchain, const Lab *lab, const char *file,
                         const char *header, Text *error) {
    char *path = xformat("%s/%s", lab->folder, file), *module = NULL;
    Text source = {0};
    if (source_read(path, &source, error) == SOURCE_OK) {
        module = find_built(toolchain, lab, text_string(&source));
        if (!module)
            module = find_or_compile(toolchain, path, text_string(&source), header, error);
    }
    void *library = module ? dlopen(module, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (module && !library)
        text_printf(error, "cannot load %s: %s", path, dlerror());
    text_free(&source);
    free(module);
    free(path);
    return library;
}

static void *require_symbol(void *library, const Lab *lab, const char *file, const char *symbol,
                            Text *error) {
    void *address = library ? dlsym(library, symbol) : NULL;
    if (library && !address)
        text_printf(error, "%s/%s does not define %s", lab->folder, file, symbol);
    return address;
}

void *lab_module_symbol(const Toolchain *toolchain, const Lab *lab, const char *file,
                        const char *header, const char *symbol, Text *error) {
    return require_symbol(open_module(toolchain, lab, file, header, error), lab, file, symbol,
                          error);
}

bool check_module_load(const Toolchain *toolchain, const Lab *lab, CheckModule *module,
                       Text *error) {
    void *library = open_module(toolchain, lab, "check.c", "grade/check.h", error);
    module->lab = (void (*)(Checker *))require_symbol(library, lab, "check.c", "check_lab", error);
    module->instance = library ? (void (*)(Checker *))dlsym(library, "check_instance") : NULL;
    return module->lab != NULL;
}
