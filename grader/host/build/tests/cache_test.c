#include "base/files.h"
#include "host/build/cache.h"
#include "host/build/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

static Scratch *scratch;
static Toolchain toolchain;
static const Digest key = {"key"};

static void set_up(void) {
    scratch = scratch_new();
    toolchain.cache = scratch->path;
}

static void tear_down(void) {
    scratch_free(scratch);
}

TestSuite(cache, .init = set_up, .fini = tear_down);

static Build store(const char *header_text) {
    cr_assert(scratch_put(scratch, "a.h", header_text, strlen(header_text)));
    Words included = {0};
    words_addf(&included, "%s/a.h", scratch->path);
    Build build = {.status = BUILD_OK};
    cr_assert(cache_store(&toolchain, &key, &included, &(Text){"program", 7, 0}, &build));
    words_free(&included);
    return build;
}

static bool is_cached(void) {
    Build build = {0};
    bool is_hit = cache_fetch(&toolchain, &key, &build);
    build_free(&build);
    return is_hit;
}

Test(cache, follows_the_contents_of_included_files) {
    Build build = store("one");
    cr_expect(is_cached());
    scratch_put(scratch, "a.h", "two", 3);
    cr_expect_not(is_cached());
    scratch_put(scratch, "a.h", "one", 3);
    cr_expect(is_cached());
    build_free(&build);
}

Test(cache, notices_and_mends_a_damaged_program) {
    Build build = store("one");
    file_write(build.program, "prog", 4);
    cr_expect_not(is_cached());
    build_free(&build);
    build = store("one");
    cr_expect(is_cached());
    build_free(&build);
}

Test(cache, trimming_spares_only_a_program_in_use) {
    Build build = store("one");
    char *program = xstrdup(build.program);
    cache_trim(&toolchain, CACHE_MAX_BYTES);
    cr_expect(is_cached());
    cache_trim(&toolchain, 0);
    cr_expect(file_exists(program));
    build_free(&build);
    cache_trim(&toolchain, 0);
    cr_expect_not(file_exists(program));
    free(program);
}
