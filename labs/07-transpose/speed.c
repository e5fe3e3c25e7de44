#include "speed/workload.h"

// Goes along the rows of the input, which is the faster way round for a slice of the result.
static size_t find_wrong(const Slice *slice) {
    const Argument *in = &slice->arguments[0];
    for (size_t row = 0; row < in->rows; row++)
        for (size_t col = slice->from / in->rows; col < slice->to / in->rows; col++)
            if (slice->floats[col * in->rows + row] != in->floats[row * in->columns + col])
                return col * in->rows + row;
    return slice->to;
}

Workload speed_workload(int halvings) {
    int rows = 8192 >> halvings / 2, cols = 8192 >> (halvings + 1) / 2;
    return (Workload){
        .function = "transpose",
        .arguments = {matrix("in", ROLE_INPUT, rows, cols), matrix("out", ROLE_RESULT, cols, rows),
                      number("rows", TYPE_INT, rows), number("cols", TYPE_INT, cols)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_COPY,
        .target = 0.90,
    };
}
