// Time to a verdict on a freshly edited solution, against plain nvcc building and linking that
// file.
//
//     bench_verdict [ROUNDS]
#include "sandbox/process.h"
#include "toolchain/paths.h"
#include "toolchain/scratch.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/words.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ROUNDS = 99 };
typedef enum { PLAIN_NVCC, EDITED, UNCHANGED, WAY_COUNT } Way;

typedef struct {
    double wall[MAX_ROUNDS], cpu[MAX_ROUNDS];
} Samples;

typedef struct {
    Toolchain toolchain;
    Scratch *scratch;
    int rounds;
} Bench;

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

static void measure(const char *const *argv, Samples *samples, int round) {
    Text output = {0};
    ProcessResult result = process_run(&(ProcessSpec){.argv = argv}, &output, &output);
    if (!process_succeeded(&result))
        die("%s %s:\n%s", argv[0], process_describe(&result), text_string(&output));
    samples->wall[round] = result.usage.wall_seconds;
    samples->cpu[round] = result.usage.cpu_seconds;
    text_free(&output);
}

static void write_edited(const char *solution, const char *copy) {
    Text text = {0};
    if (!file_read(solution, SIZE_MAX, &text))
        die("cannot read %s", solution);
    text_printf(&text, "// edited by %d at %f\n", (int)getpid(), clock_seconds());
    if (!file_write(copy, text.data, text.length))
        die("cannot write %s", copy);
    text_free(&text);
}

// The three ways take turns, so that a busy spell slows them all.
static void sample(const Bench *bench, const char *lab, const char *name, Samples *samples) {
    const Toolchain *toolchain = &bench->toolchain;
    char *solution = xformat("%s/%s/%s", toolchain->solutions, lab, name);
    char *copy = xformat("%s/%s", bench->scratch->path, name);
    char *program = xformat("%s/program", bench->scratch->path);
    Words plain = {0};
    // The include path makes "../../common/..." resolve.
    WORDS_ADD(&plain, toolchain->nvcc, copy, "-o", program);
    words_addf(&plain, "-I%s/%s", toolchain->labs, lab);
    if (toolchain->names_host_compiler)
        WORDS_ADD(&plain, "-ccbin", toolchain->host_compiler);
    const char *grade[] = {toolchain->self, "grade", lab, "--file", copy, "--device", "sim", NULL};
    for (int round = 0; round < bench->rounds; round++) {
        write_edited(solution, copy);
        measure(plain.items, &samples[PLAIN_NVCC], round);
        measure(grade, &samples[EDITED], round);
        measure(grade, &samples[UNCHANGED], round);
    }
    words_free(&plain);
    free(solution), free(copy), free(program);
}

static void report(const Bench *bench, const char *starter) {
    char *folder = path_folder(starter);
    Samples samples[WAY_COUNT];
    sample(bench, path_name(folder), path_name(starter), samples);
    double wall[WAY_COUNT], cpu[WAY_COUNT];
    for (int way = 0; way < WAY_COUNT; way++) {
        wall[way] = median(samples[way].wall, bench->rounds);
        cpu[way] = median(samples[way].cpu, bench->rounds);
    }
    printf("%-20s %8.2f %10.2f %11.2f %10.2f %12.2f\n", path_name(folder), wall[PLAIN_NVCC],
           wall[EDITED], wall[EDITED] / wall[PLAIN_NVCC], cpu[EDITED] / cpu[PLAIN_NVCC],
           wall[UNCHANGED]);
    fflush(stdout);
    free(folder);
}

int main(int argc, char **argv) {
    Bench bench = {.rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 5};
    if (bench.rounds < 1 || bench.rounds > MAX_ROUNDS)
        die("usage: bench_verdict [ROUNDS], from 1 to %d", MAX_ROUNDS);
    Text error = {0};
    if (!toolchain_find(&bench.toolchain, &error))
        die("%s", error.data);
    glob_t starters;
    if (chdir(bench.toolchain.labs) != 0 || glob("*/*.cu", 0, NULL, &starters) != 0)
        die("there are no labs in %s", bench.toolchain.labs);
    if (!(bench.scratch = scratch_new()))
        die("cannot make a temporary folder");

    printf("Medians of %d rounds\n%-20s %8s %10s %11s %10s %12s\n", bench.rounds, "lab", "nvcc, s",
           "verdict, s", "wall ratio", "CPU ratio", "unchanged, s");
    for (size_t i = 0; i < starters.gl_pathc; i++)
        report(&bench, starters.gl_pathv[i]);
    globfree(&starters);
    scratch_free(bench.scratch);
    toolchain_free(&bench.toolchain);
    return 0;
}
