#include "speed/workload.h"

#include <float.h>
#include <math.h>

enum { RADIUS = 2, WIDTH = 2 * RADIUS + 1 };

static bool is_right(const Slice *slice, int row, int col) {
    const Argument *image = &slice->arguments[0];
    const float *filter = slice->arguments[1].floats;
    int rows = (int)image->rows, cols = (int)image->columns;
    double sum = 0, size = 0;
    for (int i = 0; i < WIDTH; i++) {
        for (int j = 0; j < WIDTH; j++) {
            int y = row + i - RADIUS, x = col + j - RADIUS;
            bool inside = y >= 0 && y < rows && x >= 0 && x < cols;
            double term = inside ? (double)filter[i * WIDTH + j] * image->floats[y * cols + x] : 0;
            sum += term;
            size += fabs(term);
        }
    }
    // Twice what rounding can cost, in any order.
    return fabs(slice->floats[row * cols + col] - sum) <= (WIDTH * WIDTH + 1) * FLT_EPSILON * size;
}

static size_t find_wrong(const Slice *slice) {
    size_t cols = slice->arguments[0].columns;
    size_t i = slice->from;
    while (i < slice->to && is_right(slice, (int)(i / cols), (int)(i % cols)))
        i++;
    return i;
}

Workload speed_workload(int halvings) {
    int rows = 8192 >> halvings / 2, cols = 8192 >> (halvings + 1) / 2;
    return (Workload){
        .function = "convolve",
        .arguments = {matrix("image", ROLE_INPUT, rows, cols),
                      matrix("filter", ROLE_INPUT, WIDTH, WIDTH),
                      matrix("out", ROLE_RESULT, rows, cols), number("rows", TYPE_INT, rows),
                      number("cols", TYPE_INT, cols), number("radius", TYPE_INT, RADIUS)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_COPY,
        .target = 0.85,
    };
}
