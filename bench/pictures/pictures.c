// What pictures add to a verdict: the CPU time of `cudalab grade LAB --solutions` as text and as a
// page, against JSON, which draws nothing. The build is cached, so no compiler hides the
// difference.
//
//     bench_pictures [ROUNDS]
#include "host/build/paths.h"
#include "host/sandbox/process.h"
#include "lab/catalog.h"

#include <math.h>
#include <stdio.h>

static const char *const formats[] = {"json", "text", "html"};

static double cpu_seconds(const Toolchain *toolchain, const Lab *lab, const char *format) {
    const char *argv[] = {toolchain->self, "grade", lab->id,    "--solutions", "--device",
                          "sim",           "-j1",   "--format", format,        NULL};
    Text output = {0};
    ProcessResult result = process_run(&(ProcessSpec){.argv = argv}, &output, &output);
    if (!process_succeeded(&result))
        die("%s did not pass:\n%s", lab->id, text_string(&output));
    text_free(&output);
    return result.usage.cpu_seconds;
}

int main(int argc, char **argv) {
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 3;
    Toolchain toolchain;
    Catalog catalog;
    Text error = {0};
    if (rounds < 1)
        die("usage: bench_pictures [ROUNDS]");
    if (!toolchain_find(&toolchain, &error) || !catalog_open(&catalog, toolchain.labs, &error))
        die("%s", text_string(&error));
    printf("%-18s %8s %8s %8s   (least CPU time, ms)\n", "lab", formats[0], formats[1], formats[2]);
    double totals[COUNT_OF(formats)] = {0};
    LIST_FOR_EACH (lab, &catalog.labs) {
        double least[] = {INFINITY, INFINITY, INFINITY};
        cpu_seconds(&toolchain, *lab, formats[0]);
        for (long round = 0; round < rounds; round++)
            for (size_t i = 0; i < COUNT_OF(formats); i++)
                least[i] = fmin(least[i], cpu_seconds(&toolchain, *lab, formats[i]));
        printf("%-18s %8.0f %8.0f %8.0f\n", (*lab)->id, 1e3 * least[0], 1e3 * least[1],
               1e3 * least[2]);
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            totals[i] += least[i];
    }
    printf("%-18s %8.2f %8.2f %8.2f\n", "against JSON", 1.0, totals[1] / totals[0],
           totals[2] / totals[0]);
    catalog_free(&catalog);
    toolchain_free(&toolchain);
    return 0;
}
