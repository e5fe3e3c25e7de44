#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const float a = (float)arguments[0].number, *x = arguments[1].floats;
    float *y = result;
    for (size_t i = 0, n = arguments[1].columns; i < n; i++)
        y[i] += a * x[i];
}
