#include "speed/workload.h"

#include <math.h>

// Multiplying again would take a minute. With secret signs x, a row of c times x must equal that
// row of a times (b x), which is far less work and still shows a single wrong element.

static double sign_of(uint64_t secret, size_t n) {
    uint64_t mixed = (secret + n) * 0x9e3779b97f4a7c15;
    return ((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15) >> 63 ? 1 : -1;
}

static double dot(const float *row, const double *column, size_t length) {
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += row[i] * column[i];
    return sum;
}

static size_t worst_in_row(const Slice *slice, size_t m) {
    const Argument *a = &slice->arguments[0], *b = &slice->arguments[1];
    size_t K = b->rows, N = b->columns, worst = m * N;
    double largest = 0;
    for (size_t n = 0; n < N && !isnan(largest); n++) {
        double error = slice->floats[m * N + n];
        for (size_t k = 0; k < K; k++)
            error -= (double)a->floats[m * K + k] * b->floats[k * N + n];
        if (!(fabs(error) <= largest))
            largest = fabs(error), worst = m * N + n;
    }
    return worst;
}

static size_t find_wrong(const Slice *slice) {
    const Argument *a = &slice->arguments[0], *b = &slice->arguments[1];
    size_t K = b->rows, N = b->columns, m = slice->from / N;
    double x[N], bx[K];
    for (size_t n = 0; n < N; n++)
        x[n] = sign_of(slice->secret, n);
    for (size_t k = 0; k < K; k++)
        bx[k] = dot(&b->floats[k * N], x, N);

    // FP32's roundings add up to about 6e-9 K in an element, and sqrt(N) times that in a row. This
    // allows 25 times as much, which at full size is a tenth of what TF32 loses.
    double tolerance = 1.5e-7 * (double)K * sqrt((double)N);
    for (; m < slice->to / N; m++)
        if (!(fabs(dot(&slice->floats[m * N], x, N) - dot(&a->floats[m * K], bx, K)) <= tolerance))
            return worst_in_row(slice, m);
    return slice->to;
}

static Argument input(const char *name, int side) {
    Argument argument = matrix(name, ROLE_INPUT, side, side);
    argument.least = 0;
    argument.most = 1;
    return argument;
}

Workload speed_workload(int halvings) {
    int side = 4096 >> (halvings + 1) / 2;
    return (Workload){
        .function = "tiled_matmul",
        .arguments = {input("a", side), input("b", side), matrix("c", ROLE_RESULT, side, side),
                      number("M", TYPE_INT, side), number("N", TYPE_INT, side),
                      number("K", TYPE_INT, side)},
        .find_wrong = find_wrong,
        .ceiling = CEILING_CUBLAS_MATMUL,
        .target = 0.85,
        .operations = 2.0 * side * side * side,
    };
}
