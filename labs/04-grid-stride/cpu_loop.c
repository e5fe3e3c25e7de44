#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const float *y = arguments[1].floats;
    float *x = result;
    for (size_t i = 0, n = arguments[0].columns; i < n; i++)
        x[i] *= y[i];
}
