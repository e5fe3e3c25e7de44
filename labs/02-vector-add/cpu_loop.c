#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const float *a = arguments[0].floats, *b = arguments[1].floats;
    float *c = result;
    for (size_t i = 0, n = arguments[0].columns; i < n; i++)
        c[i] = a[i] + b[i];
}
