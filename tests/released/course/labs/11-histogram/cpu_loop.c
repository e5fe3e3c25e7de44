#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const unsigned char *data = arguments[0].bytes;
    int *bins = result;
    for (size_t bin = 0; bin < arguments[1].columns; bin++)
        bins[bin] = 0;
    for (size_t i = 0, n = arguments[0].columns; i < n; i++)
        bins[data[i]]++;
}
