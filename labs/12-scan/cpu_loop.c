#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const int *in = arguments[0].ints;
    int *out = result, sum = 0;
    for (size_t i = 0, n = arguments[0].columns; i < n; i++)
        out[i] = sum += in[i];
}
