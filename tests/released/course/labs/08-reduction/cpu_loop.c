#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const float *in = arguments[0].floats;
    float sum = 0;
    for (size_t i = 0, n = arguments[0].columns; i < n; i++)
        sum += in[i];
    *(float *)result = sum;
}
