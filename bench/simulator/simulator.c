// The simulator's speed, through `cudalab run`, beside Oclgrind's and a serial loop's; then how
// time and memory grow.
//
//     bench_simulator
#include "base/files.h"
#include "base/words.h"
#include "host/build/paths.h"
#include "host/build/scratch.h"
#include "host/sandbox/process.h"

#include <stdio.h>

enum { BLOCK_THREADS = 256, TILE = 16, ROUNDS = 20, TURNS = 8, WAYS = 3 };

typedef struct {
    const char *name, *title;
    int n;
    bool is_2d;
} Kernel;

typedef struct {
    double simulated, serial; // seconds
    uint64_t peak_bytes;
} Timing;

static ProcessUsage run(const char *const *argv, Text *output) {
    Text errors = {0};
    ProcessResult result = process_run(&(ProcessSpec){.argv = argv}, output, &errors);
    if (!process_succeeded(&result) || (!output && errors.length))
        die("%s %s:\n%s", argv[0], process_describe(&result), text_string(&errors));
    text_free(&errors);
    return result.usage;
}

static Timing simulate(const Toolchain *toolchain, const char *name, int n, int rounds,
                       const char *option) {
    Words argv = {0};
    WORDS_ADD(&argv, toolchain->self, "run", "-O2", "--every-launch", "-j1", option);
    words_addf(&argv, "%s/kernels.cu", KERNEL_FOLDER);
    WORDS_ADD(&argv, "--", name);
    words_addf(&argv, "%d", n);
    words_addf(&argv, "%d", rounds);
    Text output = {0};
    Timing timing = {.peak_bytes = run(argv.items, &output).peak_memory_bytes};
    char *rest;
    timing.simulated = strtod(text_string(&output), &rest);
    timing.serial = strtod(rest, NULL);
    text_free(&output);
    words_free(&argv);
    return timing;
}

// The CPU time for the first `blocks` blocks.
static double run_oclgrind(const Scratch *scratch, const Kernel *kernel, int blocks) {
    int per_row = kernel->n / TILE, elements = kernel->is_2d ? kernel->n * kernel->n : kernel->n;
    Text launch = {0};
    text_printf(&launch, "%s/kernels.cl\n%s\n", KERNEL_FOLDER, kernel->name);
    if (kernel->is_2d)
        text_printf(&launch, "%d %d 1\n%d %d 1\n", (blocks < per_row ? blocks : per_row) * TILE,
                    (blocks + per_row - 1) / per_row * TILE, TILE, TILE);
    else
        text_printf(&launch, "%d 1 1\n%d 1 1\n", blocks * BLOCK_THREADS, BLOCK_THREADS);
    for (int buffer = 0; buffer < 3; buffer++)
        text_printf(&launch, "<size=%zu fill=1>\n", elements * sizeof(float));
    text_printf(&launch, "<size=4>\n%d\n", kernel->n);
    char *path = xformat("%s/launch.sim", scratch->path);
    if (!file_write(path, launch.data, launch.length))
        die("cannot write %s", path);
    const char *argv[] = {
        "oclgrind-kernel", "--data-races", "--uninitialized", "--num-threads", "1", path, NULL};
    double seconds = run(argv, NULL).cpu_seconds;
    text_free(&launch);
    free(path);
    return seconds;
}

// Less a run of one block, which takes as long to compile and to set up.
static double oclgrind_seconds(const Scratch *scratch, const Kernel *kernel) {
    int blocks = (kernel->is_2d ? kernel->n * kernel->n : kernel->n) / BLOCK_THREADS;
    return run_oclgrind(scratch, kernel, blocks) - run_oclgrind(scratch, kernel, 1);
}

// One core and two take turns, so that both meet the machine's quiet spells.
static void time_in_turns(const Toolchain *toolchain, const Kernel *kernel, Timing best[WAYS]) {
    static const char *const options[WAYS] = {"-j1", "-j2", "--no-check"};
    for (int turn = 0; turn < TURNS; turn++) {
        for (int way = 0; way < WAYS; way++) {
            Timing timing = simulate(toolchain, kernel->name, kernel->n, ROUNDS, options[way]);
            if (turn == 0 || timing.simulated < best[way].simulated)
                best[way] = timing;
        }
    }
}

static void compare(const Toolchain *toolchain, const Scratch *scratch, const Kernel *kernel) {
    double n = kernel->n, to_ns = 1e9 / (kernel->is_2d ? n * n * n : n);
    double oclgrind = oclgrind_seconds(scratch, kernel);
    Timing best[WAYS];
    time_in_turns(toolchain, kernel, best);
    Timing one = best[0], two = best[1], unchecked = best[2];
    printf("%-30s %9.0f %8.2f %8.0fx %8.2fx %10.2f %8.2f\n", kernel->title, oclgrind * to_ns,
           one.simulated * to_ns, oclgrind / one.simulated, one.simulated / two.simulated,
           unchecked.simulated * to_ns, one.serial * to_ns);
    fflush(stdout);
}

static void show_growth(const Toolchain *toolchain) {
    printf("\n%-16s %12s %10s %9s %16s\n", "vector add", "ns a thread", "device MB", "peak MB",
           "--no-check, MB");
    for (int power = 20; power <= 26; power += 2) {
        int n = 1 << power;
        Timing checked = simulate(toolchain, "add", n, 3, NULL);
        Timing unchecked = simulate(toolchain, "add", n, 1, "--no-check");
        printf("2^%-14d %12.2f %10.0f %9.0f %16.0f\n", power, checked.simulated * 1e9 / n,
               3.0 * n * sizeof(float) / 1e6, (double)checked.peak_bytes / 1e6,
               (double)unchecked.peak_bytes / 1e6);
        fflush(stdout);
    }
}

int main(void) {
    static const Kernel kernels[] = {{"add", "vector add, a thread", 1 << 20, false},
                                     {"matmul", "matmul, a multiply-add", 256, true},
                                     {"reduce", "reduction, a thread", 1 << 20, false}};
    Toolchain toolchain;
    Text error = {0};
    if (!toolchain_find(&toolchain, &error))
        die("%s", error.data);
    Scratch *scratch = scratch_new();
    if (!scratch)
        die("cannot make a temporary folder");

    printf("%-30s %9s %8s %9s %9s %10s %8s\n", "ns, on one core", "Oclgrind", "cudalab", "faster",
           "2 cores", "--no-check", "serial");
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        compare(&toolchain, scratch, &kernels[i]);
    show_growth(&toolchain);
    scratch_free(scratch);
    toolchain_free(&toolchain);
    return 0;
}
