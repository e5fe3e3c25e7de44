#include "speed/cpu_loop.h"

void cpu_loop(const Argument *arguments, void *result) {
    const float *image = arguments[0].floats, *filter = arguments[1].floats;
    long rows = (long)arguments[0].rows, cols = (long)arguments[0].columns;
    long width = (long)arguments[1].columns, radius = width / 2;
    float *out = result;
    for (long row = 0; row < rows; row++) {
        for (long col = 0; col < cols; col++) {
            float sum = 0;
            for (long i = 0; i < width; i++) {
                for (long j = 0; j < width; j++) {
                    long y = row + i - radius, x = col + j - radius;
                    if (y >= 0 && y < rows && x >= 0 && x < cols)
                        sum += filter[i * width + j] * image[y * cols + x];
                }
            }
            out[row * cols + col] = sum;
        }
    }
}
