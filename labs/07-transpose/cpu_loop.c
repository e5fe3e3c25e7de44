#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const float *in = arguments[0].floats;
    size_t rows = arguments[0].rows, cols = arguments[0].columns;
    float *out = result;
    for (size_t row = 0; row < rows; row++)
        for (size_t col = 0; col < cols; col++)
            out[col * rows + row] = in[row * cols + col];
}
