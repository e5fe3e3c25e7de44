#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    for (size_t i = 0; i < arguments[0].columns; i++)
        ((float *)result)[i] = 2 * arguments[0].floats[i];
}
